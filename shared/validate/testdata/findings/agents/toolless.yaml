name: toolless
type: tool
tool: database.search
