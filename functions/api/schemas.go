package api

import (
	"context"
	"net/http"

	"agentforge/shared/auth"
	"agentforge/shared/fileschema"
)

func (s server) addSchemas() {
	for _, kind := range fileschema.Kinds {
		route(s, auth.View, operation("get-"+kind.Name+"-schema", http.MethodGet, "/schemas/"+kind.Name, "Get the JSON Schema of "+kind.Name+" files"),
			func(context.Context, auth.Principal, *struct{}) (*reply[any], error) {
				return ok[any](kind.Schema(), nil)
			})
	}
}
