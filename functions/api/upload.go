package api

import (
	"bytes"
	"io"
	"mime"
	"mime/multipart"
)

const formType = "multipart/form-data"

type uploadRequest struct {
	Name        string `query:"name" maxLength:"255" doc:"What a model is told the file is called."`
	ContentType string `header:"Content-Type" hidden:"true"`
	RawBody     []byte `contentType:"application/octet-stream"`
}

// file returns the first file of a form, and else the body as it is.
func (r *uploadRequest) file() (name string, data []byte) {
	kind, parameters, _ := mime.ParseMediaType(r.ContentType)
	if kind != formType {
		return "", r.RawBody
	}
	for form := multipart.NewReader(bytes.NewReader(r.RawBody), parameters["boundary"]); ; {
		part, err := form.NextPart()
		if err != nil {
			return "", nil // refused as empty
		}
		if data, err := io.ReadAll(part); err == nil && part.FileName() != "" {
			return part.FileName(), data
		}
	}
}
