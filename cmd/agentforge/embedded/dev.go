package embedded

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"agentforge/functions/api"
)

const (
	devFile = "dev.json"
	// sweepEvery is how often runs are looked for whose process has died since.
	sweepEvery = 10 * time.Second
)

// Dev is how other commands reach the server that owns a data folder.
type Dev struct {
	URL     string `json:"url"`
	Key     string `json:"key"`
	Process string `json:"process"`
}

// FindDev returns the server that owns the data folder, or nil.
func FindDev(dataDir string) *Dev {
	data, err := os.ReadFile(filepath.Join(dataDir, devFile))
	dev := &Dev{}
	if err != nil || json.Unmarshal(data, dev) != nil || !processes(dataDir).Alive(dev.Process) {
		return nil
	}
	return dev
}

// Serve serves the API on 127.0.0.1, fires triggers and keeps every open run going, until
// ctx ends. Key must be one of the runtime's; other commands will use it.
func (r *Runtime) Serve(ctx context.Context, port int, key string, ready func(url string)) (err error) {
	only := flock.New(filepath.Join(r.dataDir, "dev.lock"))
	if owns, err := only.TryLock(); !owns {
		return cmp.Or(err, fmt.Errorf("another agentforge dev already serves %s", r.dataDir))
	}
	defer func() { err = errors.Join(err, only.Unlock()) }()
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return fmt.Errorf("%w; choose another port with --port", err)
	}
	server := &http.Server{Handler: onlyLocal(r.Handler), ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	defer func() { err = errors.Join(err, server.Close()) }()

	dev := Dev{URL: "http://" + listener.Addr().String(), Key: key, Process: r.process.id}
	announcement, _ := json.Marshal(dev) // strings always encode
	path := filepath.Join(r.dataDir, devFile)
	if err := os.WriteFile(path, announcement, 0o600); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.Remove(path)) }()
	ready(dev.URL)
	defer r.Listen(ctx)()
	for {
		if err := r.Recover(ctx); err != nil && ctx.Err() == nil {
			slog.ErrorContext(ctx, "open runs could not be recovered", "error", err)
		}
		select {
		case <-time.After(sweepEvery):
		case err := <-failed:
			return err
		case <-ctx.Done():
			return nil
		}
	}
}

// onlyLocal keeps web pages out: one from elsewhere sends its Origin, and one
// whose name was pointed at 127.0.0.1 sends that name as Host.
func onlyLocal(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, origin := strings.ToLower((&url.URL{Host: r.Host}).Hostname()), r.Header.Get("Origin")
		switch {
		case host != "localhost" && !net.ParseIP(host).IsLoopback():
			api.WriteProblem(w, http.StatusForbidden, "forbidden", "this server answers only as 127.0.0.1 or localhost")
		case origin != "" && origin != "http://"+r.Host:
			api.WriteProblem(w, http.StatusForbidden, "forbidden", "this server takes no requests from pages of another origin")
		default:
			next.ServeHTTP(w, r)
		}
	})
}
