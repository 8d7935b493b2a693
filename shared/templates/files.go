package templates

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"
	"unicode/utf8"

	"agentforge/shared/document"
	"agentforge/shared/fault"
	"agentforge/shared/workflow"
)

// These keep a package within one request, also when it is escaped as JSON.
const maxFiles, maxBytes = 100, 512 << 10

// filePath has no hidden part, such as .git, and means the same on every system.
var filePath = regexp.MustCompile(`^(\w([\w.-]{0,78}\w)?/){0,6}\w([\w.-]{0,78}\w)?$`)

// Files is the texts of a folder, each under its path.
type Files map[string]string

// ReadFolder reads a package. It leaves out what is hidden, and follows no link.
func ReadFolder(folder fs.FS) (Files, error) {
	files, size := Files{}, int64(0)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := strings.HasPrefix(path.Base(name), "."); {
		case err != nil || name == ".":
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
			return nil
		case !entry.Type().IsRegular():
			return invalid("%s is no plain file; put a copy in its place", name)
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		// UTF-16 may take twice the room.
		if size += info.Size(); size > 2*maxBytes || len(files) == maxFiles {
			return errTooLarge
		}
		data, err := fs.ReadFile(folder, name)
		files[name] = strings.ReplaceAll(string(document.ToUTF8(data)), "\r\n", "\n")
		return err
	})
	if err != nil {
		return nil, err
	}
	return files, files.Check()
}

var errTooLarge = invalid("a template may have %d files, and %d KiB in all; keep it in a folder of its own", maxFiles, maxBytes>>10)

func invalid(format string, args ...any) error {
	return fault.New(fault.Validation, "invalid_template", format, args...)
}

// Paths lists the files in order.
func (f Files) Paths() []string { return slices.Sorted(maps.Keys(f)) }

// Check refuses what could not be written to a folder on every system, or would reach outside it.
func (f Files) Check() error {
	size, taken := 0, map[string]bool{}
	for _, name := range f.Paths() {
		switch size += len(f[name]); {
		case len(f) > maxFiles || size > maxBytes:
			return errTooLarge
		case !filePath.MatchString(name):
			return invalid("a template's file cannot be called %q; use letters, digits, _, - and . in each part, and no dot at its start", name)
		case !utf8.ValidString(f[name]) || strings.Contains(f[name], "\x00"):
			return invalid("%s is not text, and a template holds nothing else", name)
		case taken[strings.ToLower(name)]:
			return invalid("%s differs from another file only in case", name)
		}
		taken[strings.ToLower(name)] = true
	}
	for name := range taken {
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if taken[folder] {
				return invalid("%s is both a file and a folder", folder)
			}
		}
	}
	return nil
}

// Bundle returns one of the files, with those that it names.
func (f Files) Bundle(name string) workflow.Source {
	beside := fstest.MapFS{}
	for file, text := range f {
		if below, is := strings.CutPrefix(file, strings.TrimPrefix(path.Dir(name)+"/", "./")); is {
			beside[below] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	return workflow.Bundle(name, []byte(f[name]), beside)
}
