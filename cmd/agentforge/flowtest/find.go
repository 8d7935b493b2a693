// Package flowtest runs the cases that lie beside a workflow: offline, each on a runtime of its own.
package flowtest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const testSuffix = ".test.yaml"

// TestFileOf names the test file of a workflow. That of a test file is itself.
func TestFileOf(path string) string {
	if strings.HasSuffix(path, testSuffix) {
		return path
	}
	return strings.TrimSuffix(path, filepath.Ext(path)) + testSuffix
}

// WorkflowOf finds the workflow beside a test file.
func WorkflowOf(testFile string) (string, error) {
	stem := strings.TrimSuffix(testFile, testSuffix)
	for _, extension := range []string{".yaml", ".yml", ".json"} {
		if _, err := os.Stat(stem + extension); err == nil {
			return stem + extension, nil
		}
	}
	return "", fmt.Errorf("%s has no workflow beside it: there is no %s.yaml", testFile, stem)
}

// Find lists the test files that the paths stand for. Each is a folder, a workflow or a test file.
func Find(paths []string) (found []string, _ error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		files := []string{TestFileOf(filepath.Clean(path))}
		if info.IsDir() {
			files, err = search(path)
		} else if _, missing := os.Stat(files[0]); missing != nil {
			err = fmt.Errorf("%s has no tests: there is no %s", path, files[0])
		}
		if err != nil {
			return nil, err
		}
		found = append(found, files...)
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}

func search(folder string) (files []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.IsDir() && strings.HasSuffix(path, testSuffix):
			files = append(files, filepath.Join(folder, path))
		}
		return nil
	})
	return files, err
}
