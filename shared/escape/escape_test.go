package escape_test

import (
	"database/sql"
	"encoding/json"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"agentforge/shared/escape"
	"agentforge/shared/expr"
)

// awkward values would each change the meaning of a text that they were pasted into.
var awkward = []string{
	"plain", "", "1 OR 1=1", "x' OR '1'='1", "'; DROP TABLE users; --", "O'Brien", `say "hi"`, `C:\temp`, "a\nb", "/* x", "Zoë 東京",
	"$(echo no)", "`echo no`", "$HOME", "a; echo no", "* ?", "a&b=c#d", "../up", "50%", "{{input}}",
}

func fill(t *testing.T, language escape.Language, source string, value any) (string, error) {
	t.Helper()
	template, problem := expr.CompileTemplate(source)
	require.Nil(t, problem)
	return template.Text(t.Context(), expr.Scope{"input": value}, language)
}

func TestSQLiteReadsEachValueBackAsItWas(t *testing.T) {
	db, err := sql.Open("sqlite", ":memory:")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	for source, want := range map[string]string{
		"SELECT {{input}}":                               "%s",
		"SELECT '{{input}}'":                             "%s",
		"SELECT 'it''s <{{input}}>'":                     "it's <%s>",
		"SELECT /* ' */ {{input}} || '|' || '{{input}}'": "%s|%s",
		"SELECT -- '\n {{input}} AS \"it's\"":            "%s",
	} {
		for language, values := range map[escape.Language][]string{escape.SQL: awkward, escape.StandardSQL: {`x\' OR 1=1 --`, `end\`}} {
			for _, value := range values {
				query, err := fill(t, language, source, value)
				require.NoError(t, err)
				var got string
				require.NoError(t, db.QueryRowContext(t.Context(), query).Scan(&got), query)
				require.Equal(t, strings.ReplaceAll(want, "%s", value), got, query)
			}
		}
	}
}

func TestTheShellReadsEachValueBackAsItWas(t *testing.T) {
	for _, source := range []string{
		`printf '<%s>' {{input}}`,
		`printf '<%s>' '{{input}}'`,
		`printf '%s' "<{{input}}>"`,
		`printf '%s' "$(printf '<%s>' {{input}})"`,
		"x=${y} # it's\nprintf '<%s>' {{input}}",
	} {
		for _, value := range append(awkward, `end\`) {
			command, err := fill(t, escape.Shell, source, value)
			require.NoError(t, err)
			got, err := exec.CommandContext(t.Context(), "sh", "-c", command).Output()
			require.NoError(t, err, command)
			require.Equal(t, "<"+value+">", string(got), command)
		}
	}
}

func TestURLsKeepEachValueInItsPart(t *testing.T) {
	for _, value := range awkward {
		text, err := fill(t, escape.URL, "https://api.example.com/users/{{input}}/notes?q={{input}}&page=1", value)
		require.NoError(t, err)
		parsed, err := url.Parse(text)
		require.NoError(t, err)
		require.Equal(t, url.Values{"q": {value}, "page": {"1"}}, parsed.Query())
		require.Equal(t, "/users/"+value+"/notes", parsed.Path)
		require.Len(t, strings.Split(parsed.EscapedPath(), "/"), 4)
	}
}

func TestValuesOfOtherTypes(t *testing.T) {
	for _, test := range []struct {
		language escape.Language
		source   string
		value    any
		want     string
	}{
		{escape.SQL, "id = {{input}}", json.Number("9007199254740993"), "id = 9007199254740993"},
		{escape.SQL, "1 -{{input}}", json.Number("-1"), "1 -(-1)"},
		{escape.SQL, "IN ({{input}})", []any{"a'", nil, true}, "IN ('a''', NULL, TRUE)"},
		{escape.SQL, "IN ({{input}})", []any{}, "IN (NULL)"},
		{escape.SQL, "{{input}}", map[string]any{"a": "'"}, `'{"a":"''"}'`},
		{escape.SQL, `FROM "{{input}}"`, "users", `FROM "users"`},
		{escape.SQL, "E{{input}}", "a", "E 'a'"},
		{escape.SQL, "ORDER BY {{raw(input)}}", "name DESC", "ORDER BY name DESC"},
		{escape.MySQL, "{{input}}", `x\' --`, `'x\\'' --'`},
		{escape.StandardSQL, "E'{{input}}'", `x\`, `E'x\\'`},
		{escape.Shell, "ls {{input}}", []any{"a b", "c"}, "ls 'a b' 'c'"},
		{escape.URL, "{{input}}", "https://example.com/a?b=c d", "https://example.com/a?b=c%20d"},
		{escape.URL, "https://{{input}}.example.com/", "eu-1", "https://eu-1.example.com/"},
	} {
		got, err := fill(t, test.language, test.source, test.value)
		require.NoError(t, err, test.source)
		require.Equal(t, test.want, got)
	}
}

func TestRefusesWhatCannotBeMadeSafe(t *testing.T) {
	for _, test := range []struct {
		language            escape.Language
		source, value, want string
	}{
		{escape.SQL, "{{input}}", `x\' OR 1=1 --`, "sql_standard or sql_mysql"},
		{escape.SQL, "'{{input}}'", `end\`, "sql_standard or sql_mysql"},
		{escape.SQL, "{{input}}", "a\x00", "NUL"},
		{escape.SQL, `"{{input}}"`, `a" --`, "not a plain name"},
		{escape.SQL, "[{{input}}]", "a] --", "holds a ]"},
		{escape.SQL, "-- {{input}}", "a", "comment"},
		{escape.SQL, "$body$ {{input}}", "a", "dollar-quoted"},
		{escape.SQL, `'\{{input}}'`, "a", "backslash"},
		{escape.Shell, "echo `{{input}}`", "a", "after `"},
		{escape.Shell, "cat <<EOF\n{{input}}\nEOF", "a", "after <<"},
		{escape.Shell, "echo $(({{input}}))", "a", "after $(("},
		{escape.Shell, "echo ${{input}}", "a", "follow $"},
		{escape.Shell, "# {{input}}", "a", "comment"},
		{escape.URL, "{{input}}", "file:///etc/hosts", "not an http or https"},
		{escape.URL, "https://example.com{{input}}", "/a", "could change the URL's host"},
		{escape.URL, "https://{{input}}.example.com/", "other.test/", "part of a URL's host"},
		{escape.URL, "https://example.com/a/{{input}}/b", "..", "move up"},
	} {
		_, err := fill(t, test.language, test.source, test.value)
		require.ErrorContains(t, err, test.want, test.source)
	}
}
