// Package stack packages the functions, and deploys, describes and removes a stack of template.yaml.
package stack

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Functions lists the functions of the checkout at root.
func Functions(root string) []string {
	return slices.Sorted(maps.Keys(mains(root)))
}

// mains has the folder of each function's main, as template.yaml names it.
func mains(root string) map[string]string {
	folders := map[string]string{}
	for _, pattern := range []string{"functions/*/lambda", "cmd/*/lambda"} {
		found, _ := fs.Glob(os.DirFS(root), pattern) // fails only for a bad pattern
		for _, folder := range found {
			folders[path.Base(path.Dir(folder))] = folder
		}
	}
	return folders
}

// Package builds each function's zip for this machine's processor and the given system.
func Package(ctx context.Context, root, goos string) (map[string][]byte, error) {
	run := func(ctx context.Context, verb string, args ...string) error {
		command := exec.CommandContext(ctx, "go", append([]string{verb, "-tags", "lambda.norpc"}, args...)...)
		// With less collecting of garbage, the compiler is done sooner.
		command.Dir, command.Env = root, append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+runtime.GOARCH, "GOGC=400")
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("building %s: %w\n%s", args[len(args)-1], err, output)
		}
		return nil
	}
	// Compile everything first, or the builds below would each compile what they share.
	if err := run(ctx, "list", "-export", "-f", `{{""}}`, "./functions/...", "./cmd/review/..."); err != nil {
		return nil, err
	}
	var mutex sync.Mutex
	zips := map[string][]byte{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4)) // a link can take more than a gigabyte
	for name, folder := range mains(root) {
		group.Go(func() error {
			// A lasting path lets go build skip what has not changed.
			binary := filepath.Join(root, "bin", "functions", name)
			if err := run(ctx, "build", "-ldflags", "-s -w", "-o", binary, "./"+folder); err != nil {
				return err
			}
			code, err := os.ReadFile(binary)
			if err != nil {
				return err
			}
			archive, err := zipBootstrap(code)
			mutex.Lock()
			defer mutex.Unlock()
			zips[name] = archive
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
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
