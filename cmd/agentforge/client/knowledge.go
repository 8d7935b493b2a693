package client

import (
	"context"
	"net/http"

	"agentforge/functions/api/wire"
	"agentforge/shared/knowledge"
)

// Datasets lists the datasets.
func (c *Client) Datasets(ctx context.Context) (*wire.List[knowledge.Dataset], error) {
	return call[wire.List[knowledge.Dataset]](ctx, c, request{method: http.MethodGet, path: []string{"datasets"}})
}

// SaveDataset creates a dataset, or describes one that exists.
func (c *Client) SaveDataset(ctx context.Context, name, description string) (*knowledge.Dataset, error) {
	return call[knowledge.Dataset](ctx, c, request{method: http.MethodPut, path: []string{"datasets", name}, body: wire.DatasetSettings{Description: description}})
}

// DeleteDataset deletes a dataset and its documents.
func (c *Client) DeleteDataset(ctx context.Context, name string) (*knowledge.Dataset, error) {
	return call[knowledge.Dataset](ctx, c, request{method: http.MethodDelete, path: []string{"datasets", name}})
}

// Documents lists all of a dataset's documents.
func (c *Client) Documents(ctx context.Context, dataset string) ([]knowledge.Document, error) {
	all := []knowledge.Document{}
	for query := (fields{"limit": "200"}); ; {
		page, err := call[wire.List[knowledge.Document]](ctx, c, request{method: http.MethodGet, path: []string{"datasets", dataset, "documents"}, query: query})
		if err != nil {
			return nil, err
		}
		if all, query["after"] = append(all, page.Items...), page.Next; page.Next == "" {
			return all, nil
		}
	}
}

// AddDocument adds a document, or replaces the one of its name.
func (c *Client) AddDocument(ctx context.Context, dataset string, upload knowledge.Upload) (*knowledge.Document, error) {
	return call[knowledge.Document](ctx, c, post(wire.NewDocument(upload), nil, "datasets", dataset, "documents"))
}

// RemoveDocument removes a document.
func (c *Client) RemoveDocument(ctx context.Context, dataset, name string) (*knowledge.Document, error) {
	return call[knowledge.Document](ctx, c, request{method: http.MethodDelete, path: []string{"datasets", dataset, "documents"}, query: fields{"name": name}})
}

// Search searches a dataset.
func (c *Client) Search(ctx context.Context, dataset string, search wire.Search) (*wire.List[knowledge.Found], error) {
	return call[wire.List[knowledge.Found]](ctx, c, post(search, nil, "datasets", dataset, "search"))
}
