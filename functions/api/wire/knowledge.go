package wire

// DatasetSettings describes a dataset.
type DatasetSettings struct {
	Description string `json:"description,omitempty" maxLength:"1000" doc:"What its documents are about. Models are told."`
}

// NewDocument is a text for a dataset.
type NewDocument struct {
	Name     string `json:"name" doc:"What results give as their source, such as policies/refunds.md."`
	Text     string `json:"text"`
	Mirrored bool   `json:"mirrored,omitempty" doc:"Set by the CLI for a file of the dataset's folder, which it removes when the file is gone."`
}

// Search is a query of a dataset.
type Search struct {
	Query string `json:"query" minLength:"1"`
	Limit int    `json:"limit,omitempty" minimum:"1" maximum:"20" doc:"5 if left out."`
}
