package api

import (
	"context"
	"mime"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"agentforge/shared/auth"
)

const bytesType = "application/octet-stream"

func (s server) addDownloads() {
	route(s, auth.View, huma.Operation{
		OperationID: "download-file", Method: http.MethodGet, Path: "/files/{file_id}/content", Summary: "Download a file",
		Description: "On AWS, a file that is not text, or is too large for a response, is answered with a redirect.",
		Responses: map[string]*huma.Response{"200": {
			Description: "The file", Content: map[string]*huma.MediaType{bytesType: {Schema: &huma.Schema{Type: "string", Format: "binary"}}},
		}},
	}, s.download)
}

func (s server) download(ctx context.Context, caller auth.Principal, in *filePath) (*reply[func(huma.Context)], error) {
	file, err := s.Runs.Files().Stat(ctx, caller.Workspace, in.ID)
	if err != nil {
		return nil, err
	}
	data, err := s.Runs.Files().Read(ctx, caller.Workspace, file)
	return ok(func(response huma.Context) {
		// A model may have written it, so no browser is to show it as a page of ours.
		response.SetHeader("Content-Type", bytesType)
		response.SetHeader("X-Content-Type-Options", "nosniff")
		response.SetHeader("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
		response.SetStatus(http.StatusOK)
		_, _ = response.BodyWriter().Write(data) // the client has gone
	}, err)
}
