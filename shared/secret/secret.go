// Package secret fills in {{secret.NAME}} at the last moment, and keeps the
// values out of everything that is stored or shown.
package secret

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
)

// Source is the port through which secrets are read. A secret that is not set is "".
type Source interface {
	Secret(ctx context.Context, workspace, name string) (string, error)
}

// Store is a Source in which secrets can be set.
type Store interface {
	Source
	SetSecret(ctx context.Context, workspace, name, value string) error
}

// Environment reads each secret from the environment variable of its name.
type Environment struct{}

// Secret implements Source.
func (Environment) Secret(_ context.Context, _, name string) (string, error) {
	return os.Getenv(name), nil
}

var reference = regexp.MustCompile(`\{\{\s*secrets?\.(\w+)\s*\}\}`)

// Names lists the secrets that the texts refer to.
func Names(texts ...string) []string {
	var names []string
	for _, text := range texts {
		for _, match := range reference.FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
	}
	return names
}

// minRedacted leaves placeholder keys such as "test" alone, which would mangle ordinary text.
const minRedacted = 8

// Set is a workspace's secrets, loaded for one step. A nil Set redacts nothing.
type Set struct {
	values   map[string]string
	redactor *strings.Replacer
}

// Load reads the named secrets. One that is not set is only an error where it is needed.
func Load(ctx context.Context, source Source, workspace string, names []string) (*Set, error) {
	set, nameOf := &Set{values: map[string]string{}}, map[string]string{}
	for _, name := range names {
		value, err := source.Secret(ctx, workspace, name)
		if err != nil {
			return nil, err
		}
		if set.values[name] = value; len(value) >= minRedacted {
			// Servers echo secrets inside JSON texts and URLs too.
			plain, _ := jsonvalue.Encode(value)
			forHTML, _ := json.Marshal(value)
			for _, quoted := range []string{string(plain), string(forHTML)} {
				quoted = quoted[1 : len(quoted)-1]
				nameOf[quoted], nameOf[strings.ReplaceAll(quoted, "/", `\/`)] = name, name
			}
			nameOf[value], nameOf[url.QueryEscape(value)], nameOf[url.PathEscape(value)] = name, name, name
		}
	}
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	for _, form := range slices.SortedFunc(maps.Keys(nameOf), longestFirst) {
		pairs = append(pairs, form, "[redacted:"+nameOf[form]+"]")
	}
	if len(pairs) > 0 {
		set.redactor = strings.NewReplacer(pairs...)
	}
	return set, nil
}

// Get returns a secret that was loaded, or "".
func (s *Set) Get(name string) string { return s.values[name] }

// Expand fills in the references of a text from the workspace file.
func (s *Set) Expand(text string) (string, error) {
	for _, name := range Names(text) {
		if s.values[name] == "" {
			return "", fault.New(fault.Fatal, "secret_missing", "the secret %s is not set; set it with agentforge secrets set %[1]s", name)
		}
	}
	return reference.ReplaceAllStringFunc(text, func(match string) string { return s.values[Names(match)[0]] }), nil
}

// ExpandAll is Expand for the values of a map.
func (s *Set) ExpandAll(texts map[string]string) (map[string]string, error) {
	expanded := make(map[string]string, len(texts))
	for key, text := range texts {
		var err error
		if expanded[key], err = s.Expand(text); err != nil {
			return nil, err
		}
	}
	return expanded, nil
}

// Redact replaces every secret in a text with its name.
func (s *Set) Redact(text string) string {
	if s == nil || s.redactor == nil {
		return text
	}
	text = s.redactor.Replace(text)
	// JSON can escape any character, so a text that is JSON is also looked at decoded.
	if strings.Contains(text, `\u`) {
		if inner, err := jsonvalue.Decode([]byte(text)); err == nil {
			if redacted, changed := s.redactStrings(inner); changed {
				return jsonvalue.Text(redacted)
			}
		}
	}
	return text
}

func (s *Set) redactStrings(value any) (redacted any, changed bool) {
	redacted = jsonvalue.MapStrings(value, func(text string) string {
		clean := s.Redact(text)
		changed = changed || clean != text
		return clean
	})
	return redacted, changed
}

// RedactValue is Redact for every text in a value. One that holds no secret comes back as it is.
func (s *Set) RedactValue(value any) (any, error) {
	if s == nil || s.redactor == nil {
		return value, nil
	}
	data, err := jsonvalue.Encode(value)
	if err != nil {
		return nil, err
	}
	plain, err := jsonvalue.Decode(data)
	if redacted, changed := s.redactStrings(plain); changed {
		return redacted, err
	}
	return value, err
}
