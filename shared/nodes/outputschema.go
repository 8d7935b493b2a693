package nodes

import (
	"fmt"
	"strings"

	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/schema"
)

// askedFile is how a model gives a file.
const askedFile = `"type":"object","additionalProperties":false,"properties":{` +
	`"name":{"type":"string","description":"A new file's name, with its extension and no folder."},` +
	`"content":{"type":"string","description":"A new file's whole text."},` +
	`"id":{"type":"string","description":"In place of name and content: the id of a file that exists."}}`

// compiled compiles a schema of our own making. They are written as text, since models follow the order of properties.
func compiled(text string, at finding.Position) Schema {
	valid, _ := schema.Compile([]byte(text)) // all that a user wrote is quoted, or from a list
	return Schema{Schema: valid, At: at}
}

// schema describes all the outputs: as the model is asked for them, or as the node gives them.
func (o *Outputs) schema(asked bool) string {
	properties, required := []string{`"text":{"type":"string","description":"Your answer in free form."}`}, []string{}
	for _, output := range o.Fields {
		described := output.schema(asked)
		switch {
		case output.IsRequired():
			required = append(required, output.Name)
		case !asked && output.Default == nil:
			described = `{"anyOf":[` + described + `,{"type":"null"}]}`
		}
		properties = append(properties, jsonvalue.Quote(output.Name)+":"+described)
	}
	return fmt.Sprintf(`{"type":"object","properties":{%s},"required":%s}`, strings.Join(properties, ","), jsonvalue.Text(required))
}

func (o Declared) schema(asked bool) string {
	typed := func(name string) string {
		switch {
		case name != fileType:
			return `"type":` + jsonvalue.Quote(name)
		case asked:
			return askedFile
		}
		return `"type":"string","format":"file"`
	}
	described := typed(o.Type)
	if o.Items != "" {
		described += `,"items":{` + typed(o.Items) + "}"
	}
	if o.Description != "" {
		described += `,"description":` + jsonvalue.Quote(o.Description)
	}
	return "{" + described + "}"
}
