// Package files keeps the files that people upload and that agents write.
package files

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/store"
)

// MaxBytes is the size of the largest file.
const MaxBytes = 20 << 20

const (
	maxNameBytes = 255
	maxParts     = 100
)

var wellFormedID = regexp.MustCompile(`^file_[0-9a-f]{32}$`)

// File describes a file.
type File struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// MediaType comes from the content, and has no parameters.
	MediaType string `json:"media_type"`
	Size      int    `json:"size"`
	// Pages is 0 for all but a PDF that could be read. The cost of a PDF without it has no bound.
	Pages     int       `json:"pages"`
	CreatedAt time.Time `json:"created_at"`
}

// Store keeps files. They never change.
type Store struct {
	Table store.Table
	Blobs store.Blobs
	Now   func() time.Time
	// CountPages is pdfpages.Count. Who only reads files leaves it out, and does not link a PDF library.
	CountPages func([]byte) (int, error)
}

func recordKey(workspace, id string) store.Key {
	return store.Key{Partition: store.Partition(workspace, "file", id), Sort: "file"}
}

func blobKey(workspace, id string) string { return workspace + "/files/" + id }

// Check returns a fault if a file of this name and size cannot be stored.
func Check(name string, size int) error {
	switch {
	case len(name) > maxNameBytes:
		return fault.New(fault.Validation, "invalid_file", "a file's name may have at most %d bytes", maxNameBytes)
	case size == 0:
		return fault.New(fault.Validation, "invalid_file", "the file %q is empty", name)
	case size > MaxBytes:
		return tooLarge(name)
	}
	return nil
}

// Put stores a file. The same name and content give the same file.
func (s Store) Put(ctx context.Context, workspace, name string, data []byte) (*File, error) {
	if err := Check(name, len(data)); err != nil {
		return nil, err
	}
	hash := sha256.Sum256(fmt.Appendf(nil, "%x%s", sha256.Sum256(data), name))
	id := fmt.Sprintf("file_%x", hash[:16])
	if known, err := s.Stat(ctx, workspace, id); !fault.Is(err, "not_found") {
		return known, err
	}

	file := &File{ID: id, Name: name, Size: len(data), CreatedAt: s.Now()}
	file.MediaType, _, _ = strings.Cut(http.DetectContentType(data), ";")
	if file.MediaType == "application/pdf" && s.CountPages != nil {
		if pages, err := s.CountPages(data); err == nil { // a file's first part is no whole PDF
			file.Pages = pages
		}
	}
	record, err := jsonvalue.Encode(file)
	if err != nil {
		return nil, err
	}
	// The content goes first, so that no record lacks it.
	if err := s.Blobs.PutBlob(ctx, blobKey(workspace, id), data); err != nil {
		return nil, err
	}
	item := store.Item{Key: recordKey(workspace, id), Format: store.Format, Data: record}
	if err := s.Table.Transact(ctx, []store.Write{{Item: item, Expect: store.Absent}}); err != nil {
		if rival, missing := s.Stat(ctx, workspace, id); missing == nil {
			return rival, nil
		}
		return nil, err
	}
	return file, nil
}

func tooLarge(name string) error {
	return fault.New(fault.Validation, "file_too_large", "the file %q is larger than %d MiB", name, MaxBytes>>20)
}

// Join stores the file that is made of others, for one that is too large for a request.
func (s Store) Join(ctx context.Context, workspace, name string, partIDs []string) (*File, error) {
	if len(partIDs) > maxParts {
		return nil, fault.New(fault.Validation, "invalid_file", "the file %q has more than %d parts", name, maxParts)
	}
	var whole []byte
	for _, id := range partIDs {
		part, err := s.Stat(ctx, workspace, id)
		if err != nil {
			return nil, err
		}
		if len(whole)+part.Size > MaxBytes {
			return nil, tooLarge(name)
		}
		data, err := s.Read(ctx, workspace, part)
		if err != nil {
			return nil, err
		}
		whole = append(whole, data...)
	}
	return s.Put(ctx, workspace, name, whole)
}

// Stat describes a file.
func (s Store) Stat(ctx context.Context, workspace, id string) (*File, error) {
	missing := fault.New(fault.Validation, "not_found", "there is no file %q; upload it first, and give the id that comes back", jsonvalue.Shorten(id, 80))
	if !wellFormedID.MatchString(id) { // any text may be given as an id, but not as a key
		return nil, missing
	}
	item, err := s.Table.Get(ctx, recordKey(workspace, id))
	if errors.Is(err, store.ErrNotFound) {
		return nil, missing
	}
	if err != nil {
		return nil, err
	}
	return store.Decode[File](item)
}

// Read returns a file's content.
func (s Store) Read(ctx context.Context, workspace string, file *File) ([]byte, error) {
	data, err := s.Blobs.GetBlob(ctx, blobKey(workspace, file.ID))
	if err != nil {
		return nil, fmt.Errorf("reading the file %s: %w", file.ID, err)
	}
	return data, nil
}
