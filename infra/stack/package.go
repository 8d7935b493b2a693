// Package stack packages the functions, and deploys, describes and removes a stack of template.yaml.
package stack

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Functions lists the functions of the checkout at root.
func Functions(root string) []string {
	names, _ := filepath.Glob(filepath.Join(root, "functions", "*", "lambda")) // fails only for a bad pattern
	for i, path := range names {
		names[i] = filepath.Base(filepath.Dir(path))
	}
	return names
}

// Package builds each function's zip for this machine's processor and the given system.
func Package(ctx context.Context, root, goos string) (map[string][]byte, error) {
	zips := map[string][]byte{}
	for _, name := range Functions(root) {
		// A lasting path lets go build skip what has not changed.
		binary := filepath.Join(root, "bin", "functions", name)
		build := exec.CommandContext(ctx, "go", "build", "-tags", "lambda.norpc", "-ldflags", "-s -w", "-o", binary, "./functions/"+name+"/lambda")
		build.Dir, build.Env = root, append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+runtime.GOARCH)
		if output, err := build.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building %s: %w\n%s", name, err, output)
		}
		code, err := os.ReadFile(binary)
		if err == nil {
			zips[name], err = zipBootstrap(code)
		}
		if err != nil {
			return nil, err
		}
	}
	return zips, nil
}

// zipBootstrap does not compress: these zips only cross the loopback.
func zipBootstrap(code []byte) ([]byte, error) {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	header := &zip.FileHeader{Name: "bootstrap"}
	header.SetMode(0o755)
	file, err := archive.CreateHeader(header)
	if err != nil {
		return nil, err
	}
	_, err = file.Write(code)
	err = errors.Join(err, archive.Close())
	return buffer.Bytes(), err
}
