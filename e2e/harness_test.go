// Package e2e tests AgentForge from outside: through its HTTP API and its
// binary, against real MCP servers and a model server that speaks OpenAI's protocol.
package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/cmd/agentforge/embedded"
	"agentforge/shared/auth"
	"agentforge/shared/jsonvalue"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "150")
	status := m.Run()
	removeBinaries()
	os.Exit(status)
}

type object = map[string]any

const (
	ownerKey    = "owner-key"
	strangerKey = "stranger-key"
)

// stack is an AgentForge behind HTTP, with a model server and a tool server of its own.
type stack struct {
	t       testing.TB
	url     string
	dir     string
	models  *modelServer
	tools   *toolServer
	secrets secrets
	options embedded.Options
	stop    func()
}

type secrets map[string]string

func (s secrets) Secret(_ context.Context, _, name string) (string, error) { return s[name], nil }

func newStack(t testing.TB, changes ...func(*stack)) *stack {
	s := &stack{t: t, dir: t.TempDir(), models: newModelServer(t), tools: newToolServer(t)}
	s.secrets = secrets{"OPENAI_BASE_URL": s.models.url, "OPENAI_API_KEY": "model-key-0123456789"}
	s.options = embedded.Options{
		DataDir: filepath.Join(s.dir, "data"),
		Configs: &embedded.ConfigFiles{Forced: s.configure(s.tools.config())},
		Secrets: s.secrets,
		Keys: map[string]auth.Principal{
			ownerKey:    {Workspace: auth.DefaultWorkspace, Name: "owner", Owner: true},
			strangerKey: {Workspace: "other", Name: "stranger", Owner: true},
		},
		OnTrouble: func(err error) { t.Error(err) },
	}
	for _, change := range changes {
		change(s)
	}
	s.open()
	t.Cleanup(func() { s.stop() })
	return s
}

func (s *stack) open() {
	runtime, err := embedded.Open(s.t.Context(), s.options)
	require.NoError(s.t, err)
	require.NoError(s.t, runtime.Recover(s.t.Context()))
	server := httptest.NewServer(runtime.Handler)
	s.url, s.stop = server.URL, func() {
		server.CloseClientConnections()
		server.Close()
		require.NoError(s.t, runtime.Close())
	}
}

func (s *stack) restart() {
	s.stop()
	s.open()
}

// configure replaces the workspace file.
func (s *stack) configure(text string) string { return writeFile(s.t, s.dir, "agentforge.yaml", text) }

func writeFile(t testing.TB, dir, name, text string) string {
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

type response struct {
	status int
	header http.Header
	body   []byte
}

func (r response) into(t require.TestingT, status int, target any) {
	require.Equal(t, status, r.status, "%.2000s", r.body)
	require.NoError(t, jsonvalue.DecodeInto(r.body, target))
}

// problem checks that the response is an RFC 9457 problem, and returns its detail.
func (r response) problem(t require.TestingT, status int, code string) string {
	var problem struct {
		Status       int
		Code, Detail string
	}
	r.into(t, status, &problem)
	require.Equal(t, "application/problem+json", r.header.Get("Content-Type"))
	require.Equal(t, []any{status, code}, []any{problem.Status, problem.Code}, problem.Detail)
	return problem.Detail
}

// send makes a request as the owner. A body that is no string is sent as JSON; headers come in pairs.
func send(t testing.TB, method, url string, body any, headers ...string) response {
	text, isText := body.(string)
	if !isText && body != nil {
		text = jsonvalue.Text(body)
	}
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(text))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+ownerKey)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	answer, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { require.NoError(t, answer.Body.Close()) }()
	data, err := io.ReadAll(answer.Body)
	require.NoError(t, err)
	return response{answer.StatusCode, answer.Header, data}
}

func (s *stack) get(path string, headers ...string) response {
	return send(s.t, http.MethodGet, s.url+path, nil, headers...)
}

func (s *stack) post(path string, body any, headers ...string) response {
	return send(s.t, http.MethodPost, s.url+path, body, headers...)
}

// named makes a definition of its nodes and edges.
func named(body string) string { return "name: test\ndefaults: {timeout_seconds: 60}\n" + body }

func (s *stack) push(definition string) int {
	var saved struct{ Version int }
	s.post("/workflows/test/versions", definition).into(s.t, http.StatusCreated, &saved)
	return saved.Version
}

// start starts a run without waiting for it.
func (s *stack) start(body string, order object) *run {
	order["version"] = s.push(named(body))
	started := &run{}
	s.post("/workflows/test/executions", order).into(s.t, http.StatusCreated, started)
	return started
}

// run runs a workflow until it ends or waits.
func (s *stack) run(body string, input any) *run {
	return s.settle(s.start(body, object{"input": input}))
}

func (s *stack) settle(r *run) *run {
	settled := &run{}
	s.get("/executions/"+r.ID+"?wait=120").into(s.t, http.StatusOK, settled)
	require.NotContains(s.t, []string{"queued", "running"}, settled.Status)
	return settled
}

func (s *stack) answer(r *run, node string, body object) response {
	return s.post("/executions/"+r.ID+"/nodes/"+node+"/respond", body)
}

// respond answers a wait, and lets the run settle again.
func (s *stack) respond(r *run, node string, body object) *run {
	s.answer(r, node, body).into(s.t, http.StatusOK, &run{})
	return s.settle(r)
}

type event struct {
	Seq        int
	Type, Node string
	Data       object
}

// events returns a run's events, after checking that they are numbered without gaps.
func (s *stack) events(r *run) []event {
	var all []event
	for next := "0"; next != ""; {
		var page struct {
			Items []event
			Next  string
		}
		s.get("/executions/"+r.ID+"/events?limit=25&after="+next).into(s.t, http.StatusOK, &page)
		all, next = append(all, page.Items...), page.Next
	}
	for i, e := range all {
		require.Equal(s.t, i+1, e.Seq)
	}
	return all
}

// await follows a run's events until one of the type comes from the node.
func (s *stack) await(r *run, kind, node string) {
	for seq := 0; ; {
		var page struct{ Items []event }
		s.get(fmt.Sprintf("/executions/%s/events?wait=120&after=%d", r.ID, seq)).into(s.t, http.StatusOK, &page)
		require.NotEmpty(s.t, page.Items, "no %s from %s", kind, node)
		for _, e := range page.Items {
			if seq = e.Seq; e.Type == kind && e.Node == node {
				return
			}
		}
	}
}

// stored returns every byte in the data folder.
func (s *stack) stored() []byte {
	files, _ := filepath.Glob(filepath.Join(s.options.DataDir, "agentforge.db*"))
	var all bytes.Buffer
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(s.t, err)
		all.Write(data)
	}
	return all.Bytes()
}

// run is a run's JSON. It is written out here, so that a change to the product's types breaks a test.
type run struct {
	ID, Workflow, Status string
	Version              int
	Scripted             bool
	Output               json.RawMessage
	Error                struct{ Code, Message, Node string }
	Usage                usage
	Steps                []step
	Waiting              []struct {
		Node, Reason string
		Visit        int
		WaitID       string `json:"wait_id"`
		Show         json.RawMessage
	}
}

type usage struct {
	Input  int         `json:"input_tokens"`
	Output int         `json:"output_tokens"`
	Cost   json.Number `json:"cost_usd"`
}

type step struct {
	Node, Status, Port string
	Visit              int
	Output             json.RawMessage
	Omitted            bool `json:"output_omitted"`
}

// path words the steps: a node, with its status unless it completed.
func (r *run) path() string {
	words := make([]string, len(r.Steps))
	for i, s := range r.Steps {
		words[i] = strings.TrimSuffix(s.Node+":"+s.Status, ":completed")
	}
	return strings.Join(words, " ")
}

// completedWith compares texts, since a comparison of JSON values would round large integers.
func (r *run) completedWith(t require.TestingT, output string) {
	require.Equal(t, "completed", r.Status, "%+v %s", r.Error, r.path())
	want, err := jsonvalue.Decode([]byte(output))
	require.NoError(t, err)
	got, err := jsonvalue.Decode(r.Output)
	require.NoError(t, err)
	require.Equal(t, jsonvalue.Text(want), jsonvalue.Text(got))
}

func (r *run) failedWith(t require.TestingT, node, code, message string) {
	require.Equal(t, []string{"failed", node, code}, []string{r.Status, r.Error.Node, r.Error.Code}, "%s %s", r.Error.Message, r.path())
	require.Contains(t, r.Error.Message, message)
}

// waitsAt checks the run's status, and its waits, each written node:reason.
func (r *run) waitsAt(t require.TestingT, status string, waits ...string) {
	var got []string
	for _, wait := range r.Waiting {
		got = append(got, wait.Node+":"+wait.Reason)
	}
	require.Equal(t, status, r.Status, "%+v %s", r.Error, r.path())
	require.ElementsMatch(t, waits, got)
}

// gate holds a server's handler until the test lets it go.
type gate struct {
	reached, opened chan struct{}
	arrive, open    func()
}

func newGate(t testing.TB) *gate {
	g := &gate{reached: make(chan struct{}), opened: make(chan struct{})}
	g.arrive, g.open = sync.OnceFunc(func() { close(g.reached) }), sync.OnceFunc(func() { close(g.opened) })
	context.AfterFunc(t.Context(), g.open)
	return g
}

func (g *gate) hold() {
	g.arrive()
	<-g.opened
}
