package wire

// TemplateFiles is a template's folder.
type TemplateFiles struct {
	Files map[string]string `json:"files" doc:"The text of each file under its path, template.yaml among them."`
}

// Deprecation says why a version of a template should no longer be chosen.
type Deprecation struct {
	Reason string `json:"reason,omitempty" maxLength:"500"`
}
