package notify

import (
	_ "embed"
	"fmt"
	"html/template"
	"strings"

	"agentforge/shared/mail"
)

const (
	maxMailFields = 20
	maxMailText   = 4000
)

var (
	//go:embed email.html
	emailSource   string
	emailTemplate = template.Must(template.New("email").Parse(emailSource))
)

// letter is what both parts of a mail say.
type letter struct {
	content
	Title, Notice, Advice string
	Facts                 []field
	URL, Button           string
}

// Email words a message as a mail. Its one link only opens the page, since mail scanners follow links.
func Email(m Message, to string) mail.Message {
	l := letter{
		content: m.content().within(maxMailFields, maxMailText),
		Title:   m.title(), Advice: m.advice(), Facts: m.facts(), URL: m.URL, Button: openPage,
	}
	if l.Cut {
		l.Notice = m.cutNotice()
	}
	if len(m.Actions) > 0 {
		l.Button = "Review and answer"
	}
	return mail.Message{ID: m.ID, To: to, Subject: l.Title, Text: l.text(), HTML: l.html()}
}

// text quotes every line that a user or a model wrote, so that none can pass for ours, nor a value for a label.
func (l letter) text() string {
	quote := func(prefix, text string) string { return prefix + strings.ReplaceAll(text, "\n", "\n"+prefix) }
	paragraphs := []string{l.Title}
	add := func(wanted bool, paragraph string) {
		if wanted {
			paragraphs = append(paragraphs, paragraph)
		}
	}
	add(l.Text != "", quote("> ", l.Text))
	for _, f := range l.Fields {
		paragraphs = append(paragraphs, "| "+f.Label+":\n"+quote("|     ", f.Value))
	}
	add(l.Notice != "", l.Notice)
	add(l.URL != "", l.Button+":\n"+l.URL)
	add(l.Advice != "", l.Advice)
	add(len(l.Facts) > 0, joinFacts(l.Facts, "\n"))
	return strings.Join(paragraphs, "\n\n") + "\n"
}

func (l letter) html() string {
	var out strings.Builder
	if emailTemplate.Execute(&out, l) != nil {
		return "" // the plain part says the same
	}
	return out.String()
}

func joinFacts(facts []field, separator string) string {
	lines := make([]string, len(facts))
	for i, fact := range facts {
		lines[i] = fmt.Sprintf("%s: %s", fact.Label, fact.Value)
	}
	return strings.Join(lines, separator)
}
