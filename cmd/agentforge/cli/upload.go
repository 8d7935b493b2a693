package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agentforge/cmd/agentforge/client"
	"agentforge/shared/files"
	"agentforge/shared/jsonvalue"
)

// upload is a file that becomes a field of a run's input.
type upload struct {
	field []string
	// listed is set if the field is a list of files.
	listed bool
	name   string
	data   []byte
}

// readUploads reads each FIELD=PATH. FIELD may lie deeper, as in claim.receipt, and is a list if it is repeated or ends in [].
func readUploads(flags []string) ([]upload, error) {
	uploads, given := make([]upload, len(flags)), map[string]int{}
	for _, flag := range flags {
		field, _, _ := strings.Cut(flag, "=")
		given[field]++
	}
	for i, flag := range flags {
		field, path, _ := strings.Cut(flag, "=")
		if field == "" || path == "" {
			return nil, usagef("--file %q is not FIELD=PATH", flag)
		}
		if info, err := os.Stat(path); err == nil && info.Size() > files.MaxBytes {
			return nil, fmt.Errorf("%s is too large: a file may have %d MiB", path, files.MaxBytes>>20)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		name, listed := strings.CutSuffix(field, "[]")
		uploads[i] = upload{strings.Split(name, "."), listed || given[field] > 1, filepath.Base(path), data}
	}
	return uploads, nil
}

// withUploads sends the files, and returns the input with their ids.
func withUploads(ctx context.Context, api *client.Client, input json.RawMessage, uploads []upload) (json.RawMessage, error) {
	if len(uploads) == 0 {
		return input, nil
	}
	root := map[string]any{}
	if input != nil && (jsonvalue.DecodeInto(input, &root) != nil || root == nil) {
		return nil, usagef("with --file, --input must be a JSON object")
	}
	for _, each := range uploads {
		file, err := api.Upload(ctx, each.name, each.data)
		if err != nil {
			return nil, err
		}
		object, last := root, each.field[len(each.field)-1]
		for _, key := range each.field[:len(each.field)-1] {
			if object[key] == nil {
				object[key] = map[string]any{}
			}
			if object, _ = object[key].(map[string]any); object == nil {
				return nil, usagef("--file names a field inside %s, which is no object in --input", key)
			}
		}
		if earlier, _ := object[last].([]any); each.listed {
			object[last] = append(earlier, file.ID)
		} else {
			object[last] = file.ID
		}
	}
	return jsonvalue.Encode(root)
}
