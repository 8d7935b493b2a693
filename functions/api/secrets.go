package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"agentforge/functions/api/wire"
	"agentforge/shared/auth"
	"agentforge/shared/document"
	"agentforge/shared/secret/vault"
)

// SecretPath names a secret.
type SecretPath struct {
	Name string `path:"secret" pattern:"^[A-Za-z0-9_]{1,100}$" patternDescription:"up to 100 letters, digits and _"`
}

type setSecretRequest struct {
	SecretPath
	Body wire.Secret
}

func (s server) addSecrets() {
	route(s, auth.Edit, huma.Operation{
		OperationID: "list-secrets", Method: http.MethodGet, Path: "/secrets", Summary: "List the names of the secrets, and who set each when",
	}, func(ctx context.Context, caller auth.Principal, _ *struct{}) (*reply[wire.List[vault.SecretInfo]], error) {
		entries, err := s.Secrets.List(ctx, caller.Workspace)
		return page(entries, "", err)
	})
	route(s, auth.Administer, huma.Operation{
		OperationID: "set-secret", Method: http.MethodPut, Path: "/secrets/{secret}", Summary: "Set a secret, which no route returns",
	}, func(ctx context.Context, caller auth.Principal, in *setSecretRequest) (*reply[vault.SecretInfo], error) {
		return ok(s.Secrets.Set(ctx, caller.Workspace, in.Name, in.Body.Value, caller.Author()))
	})
	route(s, auth.Administer, huma.Operation{
		OperationID: "delete-secret", Method: http.MethodDelete, Path: "/secrets/{secret}", Summary: "Delete a secret",
	}, func(ctx context.Context, caller auth.Principal, in *SecretPath) (*reply[vault.SecretInfo], error) {
		return ok(s.Secrets.Delete(ctx, caller.Workspace, in.Name, caller.Author()))
	})
}

// screenUpload refuses a text file that holds a secret, as it would the input that the file is a part of.
func (s server) screenUpload(ctx context.Context, caller auth.Principal, data []byte) error {
	if !strings.HasPrefix(http.DetectContentType(data), "text/") {
		return nil
	}
	screen, err := s.Runs.Screen(ctx, caller.Workspace, "")
	if err != nil {
		return err
	}
	return screen.Refuse("the file", string(document.ToUTF8(data)))
}
