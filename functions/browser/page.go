package browser

import (
	_ "embed"
	"html/template"
	"net/http"
	"sync"

	"agentforge/shared/visible"
)

//go:embed head.html
var head string

// Page is a page with no script. Its template may use "head", and the function visible.
type Page struct{ template func() *template.Template }

// NewPage returns a page whose template is parsed when it is first shown, so that no cold start pays for it.
func NewPage(text string) Page {
	return Page{sync.OnceValue(func() *template.Template {
		return template.Must(template.New("page").Funcs(template.FuncMap{"visible": visible.Text}).Parse(head + text))
	})}
}

// Show answers with the page.
func (p Page) Show(w http.ResponseWriter, status int, content any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'")
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Robots-Tag", "noindex")
	w.WriteHeader(status)
	_ = p.template().Execute(w, content) // the reader has gone
}
