package schema_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/schema"
)

func compile(t *testing.T, text string) *schema.Schema {
	t.Helper()
	compiled, err := schema.Compile([]byte(text))
	require.NoError(t, err)
	return compiled
}

func TestARefLoadsNothing(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "other.json")
	require.NoError(t, os.WriteFile(file, []byte("{}"), 0o600))
	for _, target := range []string{server.URL, "file://" + file, file, "other.json"} {
		_, err := schema.Compile(fmt.Appendf(nil, `{"$ref": %q}`, target))
		require.ErrorContains(t, err, "may only point into the same schema", target)
	}
	require.Zero(t, requests.Load())
}

func TestARefThatLeadsNowhereIsRefused(t *testing.T) {
	_, err := schema.Compile([]byte(`{"$ref": "#"}`))
	require.ErrorContains(t, err, "leads back to itself")
}

func TestValidateNamesEveryFieldAndKeepsDigits(t *testing.T) {
	s := compile(t, `{"required": ["name"], "properties": {"tags": {"items": {"type": "string"}}, "id": {"maximum": 9007199254740992}}}`)
	err := s.Validate(map[string]any{"tags": []any{"a", true}, "id": json.Number("9007199254740993")})
	require.ErrorContains(t, err, "missing property 'name'")
	require.ErrorContains(t, err, "tags.1: got boolean, want string")
	require.ErrorContains(t, err, "id: maximum")
}

func TestShapesKnowWhichFieldsAreDeclared(t *testing.T) {
	for text, possible := range map[string]bool{
		`{}`:                        true,
		`{"type": "object"}`:        true,
		`{"type": "string"}`:        false,
		`{"properties": {"x": {}}}`: true,
		`{"properties": {"a": {}}}`: false,
		`{"properties": {"a": {}}, "required": ["x"]}`:                        true,
		`{"properties": {"a": {}}, "additionalProperties": true}`:             true,
		`{"$ref": "#/$defs/d", "$defs": {"d": {"properties": {"a": {}}}}}`:    false,
		`{"allOf": [{"properties": {"a": {}}}, {"properties": {"x": {}}}]}`:   true,
		`{"oneOf": [{"properties": {"a": {}}}, {"type": "object"}]}`:          true,
		`{"anyOf": [{"properties": {"a": {}}}, {"type": "null"}]}`:            false,
		`{"properties": {"a": {"$ref": "#"}, "b": {"items": {"$ref": "#"}}}}`: false,
	} {
		_, got := compile(t, text).Shape().Field("x")
		require.Equal(t, possible, got, text)
	}
}
