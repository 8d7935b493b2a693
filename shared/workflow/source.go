package workflow

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"agentforge/shared/document"
	"agentforge/shared/finding"
)

// Source is a definition, with the files that it names.
type Source struct {
	// Name is what findings call the definition.
	Name  string            `json:"name"`
	Text  []byte            `json:"text"`
	Files map[string][]byte `json:"files,omitempty"`
}

// Bundle returns the definition with the files that it names, read from its folder.
// A file that cannot be read is left out, for Parse to report.
func Bundle(name string, text []byte, folder fs.FS) Source {
	source := Source{Name: name, Text: text, Files: map[string][]byte{}}
	parse(source, finding.NewReport(), func(file string) ([]byte, error) {
		data, err := fs.ReadFile(folder, file)
		if err == nil {
			source.Files[file] = data
		}
		return data, err
	})
	return source
}

func (s Source) readFile(name string) ([]byte, error) {
	if data, bundled := s.Files[name]; bundled {
		return data, nil
	}
	return nil, errors.New("it was not found")
}

// files loads what a definition names, once each.
type files struct {
	folder string
	read   func(name string) ([]byte, error)
	report finding.Report
	loaded map[string]*document.Node
}

func (f files) load(name string) (*document.Node, error) {
	if name = path.Clean(name); !fs.ValidPath(name) {
		return nil, errors.New("it is outside the workflow's folder")
	}
	if root, done := f.loaded[name]; done {
		return root, nil
	}
	data, err := f.read(name)
	if err != nil {
		return nil, err
	}
	f.loaded[name] = document.Parse(path.Join(f.folder, name), data, f.report)
	return f.loaded[name], nil
}

func (f files) digest(definition *document.Node) string {
	hash := sha256.New()
	hash.Write(definition.JSON())
	for _, name := range slices.Sorted(maps.Keys(f.loaded)) {
		if root := f.loaded[name]; root != nil {
			hash.Write([]byte("\n" + name + "\n"))
			hash.Write(root.JSON())
		}
	}
	return "sha256:" + hex.EncodeToString(hash.Sum(nil))
}
