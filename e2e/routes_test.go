package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The routes come from the server's OpenAPI document, and who may call each from the table in docs/access.md.
// A new route needs a place in that table. One with a new kind of resource in its path also needs a line in resources.

var allRoles = []string{"owner", "admin", "editor", "runner", "approver", "viewer"}

// resources makes one of everything. It returns each one's name under the end of the path that leads to it.
func resources(s *stack) map[string]string {
	r := s.run(reviewLoop, object{})
	s.post("/workflows/test/versions/1/activate", nil).succeeds(s.t)
	s.pushAgent(helper)
	s.publish(greeter("1.0.0"))
	s.chat(chatbot, "kept", "hello")
	s.send(http.MethodPut, "/datasets/kept", nil).into(s.t, http.StatusCreated, &object{})
	s.post("/datasets/kept/documents", object{"name": "sample", "text": "Kept text"}).into(s.t, http.StatusCreated, &object{})
	s.setSecret("KEPT", "kept-value-0123")
	s.member("member@example.com", "viewer")
	var file, invitation struct{ ID string }
	s.post("/files", "kept text").into(s.t, http.StatusCreated, &file)
	s.post("/invitations", object{"email": "invited@example.com", "role": "viewer"}).into(s.t, http.StatusCreated, &invitation)
	key, _ := s.newKey("viewer")
	if s.me().Workspace == "default" {
		s.post("/workspaces", object{"name": "kept"}).into(s.t, http.StatusCreated, &object{})
	}
	return map[string]string{
		"workflows": "test", "agents": "helper", "versions": "1", "executions": r.ID, "nodes": "review", "visits": "1", "files": file.ID, "secrets": "KEPT",
		"members": "member@example.com", "invitations": invitation.ID, "keys": key, "workspaces": "kept", "datasets": "kept",
		"agent-sessions": s.agentSessions("")[0].ID, "templates": "greeter", "versions/{version}": "1.0.0", "drafts": s.draft(object{}).ID,
	}
}

// permitted is who the docs say may call a route.
type permitted struct {
	roles []string
	// public needs no key, and hostOnly the default workspace.
	public, hostOnly bool
}

func documentedRoutes(t *testing.T) map[string]permitted {
	text, err := os.ReadFile("../docs/access.md")
	require.NoError(t, err)
	_, table, _ := strings.Cut(string(text), "\n## Routes\n")
	documented := map[string]permitted{}
	for _, row := range regexp.MustCompile(`(?m)^\|([^|]*)\|(.*)\|$`).FindAllStringSubmatch(table, -1) {
		who := permitted{
			roles:  slices.DeleteFunc(slices.Clone(allRoles), func(role string) bool { return !strings.Contains(row[1], role) }),
			public: strings.Contains(row[1], "no key"), hostOnly: strings.Contains(row[1], "`default`"),
		}
		for _, route := range regexp.MustCompile("`([A-Z]+ /[^`]*)`").FindAllStringSubmatch(row[2], -1) {
			require.NotContains(t, documented, route[1], "docs/access.md lists a route twice")
			documented[route[1]] = who
		}
	}
	return documented
}

type apiSchema struct {
	Ref        string `json:"$ref"`
	Type       any
	Enum       []any
	Examples   []any
	Required   []string
	Properties map[string]apiSchema
	Items      *apiSchema
}

// sample is the least that fits a schema, so that a request gets as far as its handler.
func (a apiSchema) sample(named map[string]apiSchema) any {
	switch kind := fmt.Sprint(a.Type); {
	case a.Ref != "":
		return named[a.Ref[strings.LastIndex(a.Ref, "/")+1:]].sample(named)
	case len(a.Examples) > 0:
		return a.Examples[0]
	case len(a.Enum) > 0:
		return a.Enum[len(a.Enum)-1]
	case strings.Contains(kind, "object"):
		fields := object{}
		for _, name := range a.Required {
			fields[name] = a.Properties[name].sample(named)
		}
		return fields
	case strings.Contains(kind, "array"):
		return []any{a.Items.sample(named)}
	case kind == "boolean":
		return false
	case kind == "integer" || kind == "number":
		return 1
	}
	return "sample"
}

// apiRoute is an operation, made into a request for resources that exist.
type apiRoute struct {
	permitted
	name, method, url string
	body              any
	// creates is set if it makes what its path names, so that it is no error if that is missing.
	named, creates bool
}

func (r apiRoute) callAs(caller *stack) response { return caller.send(r.method, r.url, r.body) }

func routesOf(t *testing.T, s *stack) (routes []apiRoute) {
	var document struct {
		Components struct{ Schemas map[string]apiSchema }
		Paths      map[string]map[string]struct {
			Roles      []string `json:"x-roles"`
			Parameters []struct {
				Name, In string
				Required bool
				Schema   apiSchema
			}
			RequestBody struct {
				Content map[string]struct{ Schema apiSchema }
			}
		}
	}
	s.as("").get("/openapi.json").into(t, http.StatusOK, &document)
	documented, existing, schemas := documentedRoutes(t), resources(s), document.Components.Schemas
	for path, operations := range document.Paths {
		for method, op := range operations {
			r := apiRoute{method: strings.ToUpper(method), name: strings.ToUpper(method) + " " + path, named: strings.Contains(path, "{")}
			if _, listed := documented[r.name]; assert.True(t, listed, "add %s to the table under Routes in docs/access.md", r.name) {
				assert.ElementsMatch(t, documented[r.name].roles, op.Roles, "the OpenAPI document and docs/access.md give %s different roles", r.name)
			}
			r.permitted = documented[r.name]
			delete(documented, r.name)
			r.url = regexp.MustCompile(`[\w-]+/\{\w+\}`).ReplaceAllStringFunc(path, func(segments string) string {
				kind, _, _ := strings.Cut(segments, "/")
				assert.Contains(t, existing, kind, "%s needs one of these to exist; add it to resources in this file", r.name)
				return kind + "/" + cmp.Or(existing[segments], existing[kind])
			}) + "?"
			for _, parameter := range op.Parameters {
				if parameter.In == "query" && parameter.Required {
					r.url += fmt.Sprintf("%s=%v&", parameter.Name, parameter.Schema.sample(schemas))
				}
			}
			content, isJSON := op.RequestBody.Content["application/json"]
			isDocument := !isJSON && len(op.RequestBody.Content) > 0
			if isJSON {
				r.body = content.Schema.sample(schemas)
			} else if isDocument {
				r.body = named(echo)
			}
			r.url = strings.TrimRight(r.url, "?&")
			r.creates = r.method == http.MethodPut || isDocument || (r.method == http.MethodPost && strings.HasSuffix(path, "/versions"))
			routes = append(routes, r)
		}
	}
	assert.Empty(t, slices.Collect(maps.Keys(documented)), "docs/access.md lists routes that the server does not have")
	if t.Failed() {
		t.FailNow()
	}
	// What ends a resource comes last, and the innermost first.
	ending := func(r apiRoute) int {
		switch {
		case r.method != http.MethodDelete:
			return 0
		case r.name == "DELETE /sessions/current":
			return 1000
		}
		return 1000 - len(r.name)
	}
	slices.SortFunc(routes, func(a, b apiRoute) int { return cmp.Or(ending(a)-ending(b), cmp.Compare(a.name, b.name)) })
	return routes
}

// seenBy returns all that a caller can read.
func seenBy(caller *stack, routes []apiRoute) map[string]string {
	seen := map[string]string{}
	for _, r := range routes {
		if r.method == http.MethodGet {
			seen[r.name] = string(r.callAs(caller).body)
		}
	}
	return seen
}

func TestEveryRouteIsCalledWithNoKeyWithEachRoleAndFromAnotherWorkspace(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	callers, isHost := map[string]*stack{}, s.me().Workspace == "default"
	for _, role := range allRoles {
		callers[role] = s.withRole(role)
	}
	callers["admin"] = s.member("admin@example.com", "admin") // an admin's key may not say who people are
	revokedID, revoked := s.newKey("owner")
	s.remove("/keys/" + revokedID).succeeds(t)
	routes, stranger := routesOf(t, s), s.as(s.strangerKey)
	may := func(role string, r apiRoute) bool { return slices.Contains(r.roles, role) && (isHost || !r.hostOnly) }
	before := seenBy(s, routes)

	for _, r := range routes {
		if r.public {
			continue
		}
		for _, key := range []string{"", "af_default_UNKNOWN", revoked} {
			assert.Equal(t, http.StatusUnauthorized, r.callAs(s.as(key)).status, "%s with the key %q", r.name, key)
		}
		for _, role := range allRoles {
			if !may(role, r) {
				answer := r.callAs(callers[role])
				assert.Equal(t, http.StatusForbidden, answer.status, "%s as %s", r.name, role)
				assert.Regexp(t, "needs the role "+strings.Join(r.roles, "(, | or )"), string(answer.body), "%s as %s", r.name, role)
			}
		}
	}

	// The stranger is an owner, of a workspace that is empty until it has called what creates.
	for name, body := range seenBy(stranger, routes) {
		if strings.HasPrefix(body, `{"items"`) && !slices.Contains([]string{"GET /keys", "GET /audit-log", "GET /templates"}, name) {
			assert.JSONEq(t, `{"items": [], "next": ""}`, body, name)
		}
		assert.NotContains(t, body, revokedID, name)
	}
	for _, creating := range []bool{false, true} {
		for _, r := range routes {
			if r.public || creating != (r.creates || !r.named) {
				continue
			}
			switch answer := r.callAs(stranger); {
			case r.hostOnly:
				assert.Equal(t, http.StatusForbidden, answer.status, "%s from another workspace: %s", r.name, answer.body)
			case creating:
				assert.Less(t, answer.status, http.StatusInternalServerError, "%s from another workspace: %s", r.name, answer.body)
			default:
				assert.Equal(t, http.StatusNotFound, answer.status, "%s from another workspace: %s", r.name, answer.body)
			}
		}
	}
	assert.Equal(t, before, seenBy(s, routes), "a caller who was refused, or one from another workspace, has changed something")

	for _, r := range routes {
		if r.public {
			answer := r.callAs(s.as(""))
			assert.NotContains(t, string(answer.body), `"code":"unauthorized"`, r.name)
			assert.Less(t, answer.status, http.StatusInternalServerError, r.name)
		}
		for _, role := range allRoles {
			if !may(role, r) {
				continue
			}
			answer := r.callAs(callers[role])
			assert.NotContains(t, []int{http.StatusUnauthorized, http.StatusForbidden}, answer.status, "%s as %s: %s", r.name, role, answer.body)
			assert.Less(t, answer.status, http.StatusInternalServerError, "%s as %s: %s", r.name, role, answer.body)
			if role == "owner" && r.named {
				assert.NotEqual(t, http.StatusNotFound, answer.status, "%s was only tried on what does not exist: %s", r.name, answer.body)
			}
		}
	}
	s.get("/nowhere").problem(t, http.StatusNotFound, "not_found")
	s.get("/validate").problem(t, http.StatusMethodNotAllowed, "method_not_allowed")
	s.as("").get("/healthz").succeeds(t)
}
