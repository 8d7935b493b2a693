// Package approve is the page behind a signed link. GET only shows it, since
// mail scanners open every link; deciding takes a POST.
package approve

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"html/template"
	"log/slog"
	"net/http"
	"strings"

	"agentforge/shared/fault"
	"agentforge/shared/links"
	"agentforge/shared/runs"
)

//go:embed page.html
var pageText string

var page = template.Must(template.New("page").Parse(pageText))

// Handler serves /approve/{token}.
type Handler struct {
	Runs  *runs.Service
	Links *links.Signer
}

type content struct {
	*runs.Question
	Recipient, Shown, Problem string
}

func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	shown, err := h.serve(r.Context(), w, r)
	status := http.StatusOK
	if failure := fault.As(err); failure != nil {
		statuses := map[string]int{
			"invalid_link": http.StatusForbidden, "expired_link": http.StatusGone, "already_decided": http.StatusConflict, "withdrawn": http.StatusConflict,
		}
		status, shown.Problem = cmp.Or(statuses[failure.Code], http.StatusUnprocessableEntity), failure.Message
	} else if err != nil {
		slog.ErrorContext(r.Context(), "the approve page failed", "error", err)
		status, shown.Problem = http.StatusInternalServerError, "Something went wrong. Reload the page to see whether your answer was taken."
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'")
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = page.Execute(w, shown) // the reader has gone
}

func (h Handler) serve(ctx context.Context, w http.ResponseWriter, r *http.Request) (shown content, err error) {
	link, err := h.Links.Open(ctx, strings.TrimPrefix(r.URL.Path, "/approve/"))
	if err != nil {
		return shown, err
	}
	ref := runs.Ref{Workspace: link.Workspace, ID: link.Run}
	if shown.Question, err = h.Runs.Question(ctx, ref, link.Wait); err != nil {
		return shown, err
	}
	var refusal error
	if r.Method == http.MethodPost {
		const largestForm = 60 << 10
		r.Body = http.MaxBytesReader(w, r.Body, largestForm)
		if r.ParseForm() != nil {
			refusal = fault.New(fault.Validation, "invalid_request", "The form could not be read. Is the comment very long?")
		} else {
			decision := runs.Decision{Action: r.PostForm.Get("action"), Comment: r.PostForm.Get("comment"), Actor: link.Recipient, Via: "link"}
			refusal = h.Runs.Respond(ctx, ref, runs.Answer{Node: shown.Node, WaitID: link.Wait, Decision: decision})
		}
		if shown.Question, err = h.Runs.Question(ctx, ref, link.Wait); err != nil {
			return shown, err
		}
	}
	var values bytes.Buffer
	_ = json.Indent(&values, shown.Show, "", "  ") // a wait may have nothing to show
	shown.Recipient, shown.Shown = link.Recipient, values.String()
	return shown, refusal
}
