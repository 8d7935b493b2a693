package templates

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"agentforge/shared/fault"
)

// Write puts the files into a folder, which it makes if need be. If one is there already, it writes none.
func (f Files) Write(folder string) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	var present []string
	for _, name := range f.Paths() {
		if _, err := root.Lstat(name); err == nil {
			present = append(present, filepath.Join(folder, name))
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if present != nil {
		return fault.New(fault.Validation, "already_exists", "nothing was written, since that would replace %s; choose another folder with --dir", strings.Join(present, ", "))
	}
	for _, name := range f.Paths() {
		if err := create(root, name, f[name]); err != nil {
			return err
		}
	}
	return nil
}

func create(root *os.Root, name, text string) error {
	if err := root.MkdirAll(path.Dir(name), 0o750); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
