// Package fileschematest holds files against a kind's schema, and finds what a schema leaves unsaid.
package fileschematest

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/shared/document"
	"agentforge/shared/finding"
)

// Validator returns a check of YAML or JSON against a schema, which must fit draft-07 and need no other.
func Validator(t testing.TB, schema []byte) func(text string) error {
	decoded, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	require.NoError(t, compiler.AddResource("urn:schema", decoded))
	compiled, err := compiler.Compile("urn:schema")
	require.NoError(t, err)
	return func(text string) error {
		report := finding.NewReport()
		if root := document.Parse("file", []byte(text), report); root != nil {
			return compiled.Validate(root.Value())
		}
		return report.List().Err()
	}
}

// Complete fails for each key, type and case that a schema does not describe. It returns the names of all keys.
func Complete(t testing.TB, schema *document.Form) (keys []string) {
	var walk func(path string, form *document.Form)
	walk = func(path string, form *document.Form) {
		if form == nil {
			return
		}
		assert.Empty(t, form.Comment, path)
		assert.False(t, slices.Contains(form.EnumDescriptions, ""), "%s: a type has no summary; add one beside those of the others", path)
		for _, key := range slices.Concat(form.Keys, form.KeysByPattern) {
			assert.True(t, strings.HasSuffix(key.Form.Description, "."), "%s.%s: give its field a doc tag, which is a sentence", path, key.Name)
			keys = append(keys, key.Name)
			walk(path+"."+key.Name, key.Form)
		}
		for _, inner := range slices.Concat(form.AnyOf, []*document.Form{form.Items, form.OtherKeys}) {
			walk(path, inner)
		}
	}
	walk(schema.Title, schema)
	for _, definition := range schema.Definitions {
		walk(definition.Name, definition.Form)
	}
	return keys
}
