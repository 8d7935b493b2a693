package flowtest

import "agentforge/shared/document"

// Describe describes a test file.
func Describe(d *document.Describer) *document.Form {
	return d.Fields(&testFile{}).With("cases", document.MapOf(d.Fields(&Case{}).Without("live_tools").OrNull()))
}

// Describe implements document.Described.
func (p *paths) Describe(d *document.Describer) *document.Form {
	return document.Either(document.Text(""), d.Of(&p.all)).As("file")
}

// Describe implements document.Described.
func (a *answer) Describe(d *document.Describer) *document.Form {
	return document.Either(document.Text("").Offering("approved", "rejected", actionTimeout), d.Fields(a))
}

// Describe implements document.Described.
func (e *expectation) Describe(d *document.Describer) *document.Form { return d.Fields(e) }

// Describe implements document.Described.
func (e *expectedCalls) Describe(d *document.Describer) *document.Form {
	return document.Either(d.Of(&e.Count), d.Fields(e))
}

// Describe implements document.Described.
func (e *expectedCost) Describe(d *document.Describer) *document.Form {
	return document.Either(d.Of(&e.Amount), d.Fields(e))
}
