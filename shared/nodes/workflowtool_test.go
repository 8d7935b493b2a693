package nodes

import (
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/schema"
)

func TestTheArgumentsOfAWorkflowTakeWhatItsInputTakes(t *testing.T) {
	for text, values := range map[string][2]string{
		`true`:                 {`1`, ``},
		`{"enum": ["a", "b"]}`: {`"a"`, `"c"`},
		`{"type": ["object", "null"], "required": ["a"]}`:                                                                                      {`null`, `{}`},
		`{"type": ["array", "integer"], "items": {"$ref": "#"}}`:                                                                               {`[1, [2]]`, `[1, ["x"]]`},
		`{"prefixItems": [{"type": "string"}, {"$ref": "#/prefixItems/0"}]}`:                                                                   {`["a", "b"]`, `["a", 1]`},
		`{"$schema": "http://json-schema.org/draft-07/schema#", "items": [{"$ref": "#/definitions/n"}], "definitions": {"n": {"minimum": 1}}}`: {`[1]`, `[0]`},
	} {
		takes, err := schema.Compile([]byte(text))
		require.NoError(t, err)
		tool := WorkflowTool{Takes: Schema{Schema: takes}}
		parameters, err := schema.Compile(tool.Parameters())
		require.NoError(t, err, text)
		require.Error(t, parameters.Validate(map[string]any{}), text)
		for i, value := range values {
			if input, err := jsonvalue.Decode([]byte(value)); err == nil {
				arguments := map[string]any{"input": input}
				require.Equal(t, i == 0, parameters.Validate(arguments) == nil, "%s: %s", text, value)
				require.Equal(t, input, tool.Input(arguments))
			}
		}
	}
}
