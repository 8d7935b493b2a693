package expr

import "slices"

// Mentions gives the text for which a {{ }} stands, if it is no expression. That text is never parsed.
type Mentions func(inside string) (text string, is bool)

// Followed returns the template with a text after it, which is not parsed. The template may be nil.
func (t *Template) Followed(text string) *Template {
	if t == nil {
		return &Template{texts: []string{text}}
	}
	longer := &Template{texts: slices.Clone(t.texts), holes: t.holes}
	longer.texts[len(t.holes)] += text
	return longer
}
