// Package pdfpages counts the pages of a PDF, as a bound on what a model may charge for it.
package pdfpages

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/model"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"
)

// These keep a small file from taking an API request's time or memory.
const (
	maxTime         = 10 * time.Second
	maxDecodedBytes = 32 << 20
	maxObjects      = 1_000_000
)

// Count returns the number of pages that a PDF claims or the number that it has, whichever is higher, since readers differ in which they believe.
func Count(data []byte) (pages int, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			pages, err = 0, fmt.Errorf("the PDF cannot be read: %v", cause)
		}
	}()
	ctx, cancel := context.WithTimeout(context.Background(), maxTime)
	defer cancel()
	settings := model.NewStatelessConfiguration() // the default one writes a folder
	settings.Limits.MaxDecodeBytes, settings.Limits.MaxObjectCount, settings.Limits.MaxXRefEntries = maxDecodedBytes, maxObjects, maxObjects
	document, err := pdfcpu.Read(ctx, bytes.NewReader(data), settings)
	if err != nil {
		return 0, err
	}
	if err := document.EnsurePageCount(); err != nil {
		return 0, err
	}
	root, err := document.Pages()
	if err != nil {
		return 0, err
	}
	leaves, err := countLeaves(document, *root)
	if err != nil {
		return 0, err
	}
	return max(leaves, document.PageCount), nil
}

// countLeaves counts a page as often as the tree names it.
func countLeaves(document *model.Context, root types.Object) (leaves int, err error) {
	pending := []types.Object{root}
	for i := 0; i < len(pending); i++ {
		node, err := document.DereferenceDict(pending[i])
		if err != nil {
			return 0, err
		}
		kids, err := document.DereferenceArray(node["Kids"])
		if err != nil {
			return 0, err
		}
		if len(kids) == 0 {
			leaves++
		}
		if pending = append(pending, kids...); len(pending) > maxObjects {
			return 0, errors.New("the PDF's tree of pages has no end")
		}
	}
	return leaves, nil
}
