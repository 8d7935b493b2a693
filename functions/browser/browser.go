// Package browser is what serving a browser takes: the server's own address, the session's cookie, defences against
// requests from other sites, and the frame of a page.
package browser

import (
	"context"
	"math"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"agentforge/shared/auth"
	"agentforge/shared/fault"
)

type baseKey struct{}

// WithBase tells handlers where the world reaches them, if that is not plain HTTP at the root of the request's host.
func WithBase(ctx context.Context, base url.URL) context.Context {
	base.Path = strings.TrimSuffix(base.Path, "/")
	return context.WithValue(ctx, baseKey{}, base)
}

// Address returns the full address of one of the server's paths.
func Address(r *http.Request, path string) *url.URL {
	base, known := r.Context().Value(baseKey{}).(url.URL)
	if !known {
		base = url.URL{Scheme: "http", Host: r.Host}
	}
	base.Path += path
	return &base
}

// Path returns one of the server's paths, under any prefix that a gateway adds.
func Path(r *http.Request, path string) string { return Address(r, path).EscapedPath() }

// Source is the network address that a request came from.
func Source(r *http.Request) string {
	if host, _, err := net.SplitHostPort(r.RemoteAddr); err == nil {
		return host
	}
	return r.RemoteAddr
}

// SayWhenToRetry sets Retry-After, if the error is a fault that says when. It may be nil.
func SayWhenToRetry(header http.Header, err error) {
	if failure := fault.As(err); failure != nil && failure.RetryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(int(math.Ceil(failure.RetryAfter.Seconds()))))
	}
}

// Cookie returns a cookie for the paths under one of the server's. A lifetime of 0 removes it.
// It is Lax, not Strict, so that it comes along from a link in a mail, and back from an OIDC provider.
func Cookie(r *http.Request, name, value, path string, lifetime time.Duration) *http.Cookie {
	scope := Address(r, path)
	cookie := &http.Cookie{
		Name: name, Value: value, Path: scope.EscapedPath(), MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: scope.Scheme == "https", SameSite: http.SameSiteLaxMode,
	}
	if lifetime == 0 {
		cookie.MaxAge = -1
	}
	return cookie
}

// SessionCookieName names the cookie that holds the token of a session.
const SessionCookieName = "agentforge_session"

// SessionCookie returns the cookie for the token of a session.
func SessionCookie(r *http.Request, token string, lifetime time.Duration) *http.Cookie {
	return Cookie(r, SessionCookieName, token, "/", lifetime)
}

// SessionToken returns the token in the request's cookie, or "".
func SessionToken(r *http.Request) string {
	if cookie, err := r.Cookie(SessionCookieName); err == nil {
		return cookie.Value
	}
	return ""
}

// CSRFField is the field of a form that carries the CSRF token.
const CSRFField = "csrf_token"

// CSRFToken is what a request must send beside the session's cookie. No other site can read it, and it does not reveal the session.
func CSRFToken(session string) string { return auth.Hash("csrf." + session) }

// RequireSameOrigin refuses a change that a page of another origin asks for. It guards sign-in too, where there is no token yet.
func RequireSameOrigin(r *http.Request) error {
	if new(http.CrossOriginProtection).Check(r) != nil {
		return auth.Forbidden("this server takes no such request from a page of another origin")
	}
	return nil
}

// RequireCSRFToken refuses a change in the name of the request's cookie, unless it comes from our own page, with the token.
func RequireCSRFToken(r *http.Request, given string) error {
	if r.Method != http.MethodGet && r.Method != http.MethodHead && !auth.Same(CSRFToken(SessionToken(r)), given) {
		return auth.Forbidden("a change with a session's cookie needs its CSRF token; load the page again, or send Agentforge-CSRF with the csrf_token of GET /me")
	}
	return RequireSameOrigin(r)
}
