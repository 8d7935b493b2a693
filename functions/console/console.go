// Package console serves the web console, which is built from web/ and embedded. All that it shows comes from the HTTP API.
package console

import (
	"crypto/rand"
	"embed"
	"html"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"agentforge/functions/browser"
)

//go:embed all:built
var built embed.FS

// root is the console's path on the server.
const root = "/console/"

// policy lets the page load only our own files, and no script write HTML. The nonce is for the styles of the code editor.
const policy = "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'self'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// The system's table of types differs between machines, and browsers refuse a script of the wrong one. API Gateway passes only text.
var mediaTypes = map[string]string{".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml", ".txt": "text/plain; charset=utf-8"}

// AddTo adds the console that this program was built with to a server.
func AddTo(mux *http.ServeMux) {
	files, _ := fs.Sub(built, "built/site") // the name is valid
	Site{files}.AddTo(mux)
}

// Site is the console's files: index.html, and those under assets/.
type Site struct{ Files fs.FS }

// AddTo adds the site to a server.
func (s Site) AddTo(mux *http.ServeMux) {
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, browser.Path(r, root), http.StatusFound)
	})
	mux.HandleFunc("GET "+root+"assets/{name}", s.serveAsset)
	// Every other path is a screen. API Gateway does not tell /console from /console/, so neither leads to the other.
	mux.HandleFunc("GET "+root, s.servePage)
	mux.HandleFunc("GET "+strings.TrimSuffix(root, "/"), s.servePage)
}

func (s Site) serveAsset(w http.ResponseWriter, r *http.Request) {
	data, err := fs.ReadFile(s.Files, "assets/"+r.PathValue("name"))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", mediaTypes[path.Ext(r.PathValue("name"))])
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable") // a name holds the hash of its content
	_, _ = w.Write(data)                                                   // the reader has gone
}

var absent = browser.NewPage(`{{template "head"}}
<title>No console · AgentForge</title>
<main><h1>This build has no console</h1>
<p>It was made on a machine without Node.js. The API and the command line work without it.</p>
<p>Take a release archive, or install Node.js 20.19 or later and run <code>make build</code> again.</p></main>`)

func (s Site) servePage(w http.ResponseWriter, r *http.Request) {
	page, err := fs.ReadFile(s.Files, "index.html")
	if err != nil {
		absent.Show(w, http.StatusNotImplemented, nil)
		return
	}
	// The page finds its files and the API from its base, under whatever prefix a gateway adds.
	filled := strings.NewReplacer("{base}", html.EscapeString(browser.Path(r, root)), "{nonce}", rand.Text())
	w.Header().Set("Content-Security-Policy", filled.Replace(policy))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = filled.WriteString(w, string(page)) // the reader has gone
}
