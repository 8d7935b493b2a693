package api

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"agentforge/functions/api/wire"
	"agentforge/shared/auth"
	"agentforge/shared/fault"
)

type principalKey struct{}

func principalOf(ctx context.Context) auth.Principal {
	principal, _ := ctx.Value(principalKey{}).(auth.Principal) // authenticate wraps every operation
	return principal
}

func (s server) authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			key = ""
		}
		principal, err := s.Keys.Authenticate(r.Context(), strings.TrimSpace(key))
		if err != nil {
			problem := problemOf(r.Context(), err)
			w.Header().Set("WWW-Authenticate", "Bearer")
			WriteProblem(w, problem.Status, problem.Code, problem.Detail)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), principalKey{}, principal)))
	})
}

// ownersHeader decodes a header that only an owner may send.
func ownersHeader(caller auth.Principal, name, value string) (string, error) {
	if value != "" && !caller.May(auth.Own) {
		return "", fault.New(fault.Permission, "forbidden", "only an owner's key may send %s", name)
	}
	decoded, err := url.PathUnescape(value)
	if err != nil {
		return "", fault.New(fault.Validation, "invalid_request", "%s is not percent-encoded", name)
	}
	return decoded, nil
}

// Acting is the part of a request that says in whose name it is made.
type Acting struct {
	Actor string `header:"Agentforge-Actor" maxLength:"600" doc:"Owners only: the person in whose name this is done, percent-encoded."`
}

// names returns the actor, and the caller if that is someone else.
func (a Acting) names(caller auth.Principal) (actor, via string, err error) {
	if actor, err = ownersHeader(caller, wire.ActorHeader, a.Actor); strings.TrimSpace(actor) == "" {
		return caller.Name, "", err
	}
	return actor, caller.Name, nil
}
