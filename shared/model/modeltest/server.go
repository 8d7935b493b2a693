package modeltest

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentforge/shared/jsonvalue"
)

// Server listens on 127.0.0.1 until it is closed.
type Server struct {
	server *httptest.Server
	script Script
	// issued maps a tool call's id to a digest of the thinking that came with it.
	issued sync.Map

	mu       sync.Mutex
	requests []Request
	refusals []string
}

// dialect is one request in one API.
type dialect interface {
	// read checks the request, which has been decoded into the dialect, and describes it in seen.
	read(s *Server, seen *Request, rules *rules)
	answer(s *Server, n int, turn Turn) object
	failure(e Error, header http.Header) object
}

type object = map[string]any

// NewServer starts a server.
func NewServer(script Script) *Server {
	s, mux := &Server{script: script}, http.NewServeMux()
	mux.HandleFunc("POST /v1/responses", func(w http.ResponseWriter, r *http.Request) {
		s.serve(w, r, &responsesRequest{}, Request{API: Responses, Key: bearer(r)})
	})
	mux.HandleFunc("POST /v1/moderations", func(w http.ResponseWriter, r *http.Request) {
		s.serve(w, r, &moderationRequest{}, Request{API: Moderations, Key: bearer(r)})
	})
	mux.HandleFunc("POST /v1/messages", func(w http.ResponseWriter, r *http.Request) {
		s.serve(w, r, &anthropicRequest{}, Request{API: Anthropic, Key: cmp.Or(r.Header.Get("X-Api-Key"), bearer(r))})
	})
	mux.HandleFunc("POST /v1beta/models/{call}", func(w http.ResponseWriter, r *http.Request) {
		model := strings.TrimSuffix(r.PathValue("call"), ":generateContent")
		s.serve(w, r, &geminiRequest{}, Request{API: Google, Model: model, Key: r.Header.Get("X-Goog-Api-Key")})
	})
	s.server = httptest.NewServer(mux)
	return s
}

func bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// Close stops the server.
func (s *Server) Close() { s.server.Close() }

// BaseURL is the base_url for an API.
func (s *Server) BaseURL(api string) string {
	if api == Responses {
		return s.server.URL + "/v1"
	}
	return s.server.URL
}

// Requests lists those that were accepted.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Refusals lists why requests were refused.
func (s *Server) Refusals() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refusals)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, d dialect, seen Request) {
	var broken rules
	body, err := io.ReadAll(r.Body)
	seen.Body = string(body)
	err = cmp.Or(err, jsonvalue.DecodeInto(body, d))
	if broken.require(err == nil, "the body cannot be read: %v", err) {
		d.read(s, &seen, &broken)
	}
	turn := Turn{Error: &Error{Status: http.StatusBadRequest, Message: strings.Join(broken, "; ")}}
	n := s.record(seen, broken)
	if len(broken) == 0 {
		turn = s.script(n, seen)
	}
	w.Header().Set("Content-Type", "application/json")
	var response object
	if turn.Error != nil {
		response = d.failure(*turn.Error, w.Header())
		w.WriteHeader(turn.Error.Status)
	} else {
		turn.Usage = cmp.Or(turn.Usage, Usage{Input: 1000, Output: 100})
		response = d.answer(s, n, turn)
	}
	_ = json.NewEncoder(w).Encode(response) // the client may have gone
}

func (s *Server) record(seen Request, broken rules) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refusals = append(s.refusals, broken...); len(broken) == 0 {
		s.requests = append(s.requests, seen)
	}
	return len(s.requests)
}

// rules collects those that a request breaks.
type rules []string

func (r *rules) require(holds bool, format string, args ...any) bool {
	if !holds {
		*r = append(*r, fmt.Sprintf(format, args...))
	}
	return holds
}

// sign is a digest of JSON values, whatever the order of their keys.
func sign(values ...any) string {
	data, _ := json.Marshal(values)
	value, _ := jsonvalue.Decode(data)
	sum := sha256.Sum256([]byte(jsonvalue.Text(value)))
	return base64.StdEncoding.EncodeToString(sum[:])
}

func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }

func setRetryAfter(header http.Header, e Error) {
	if e.RetryAfter > 0 {
		header.Set("Retry-After", fmt.Sprint(e.RetryAfter.Seconds()))
	}
}
