package model

import "context"

// Moderator is a Model whose provider also has a moderation endpoint. It does not retry either.
type Moderator interface {
	// Moderate returns the categories for which the text is flagged, in order.
	Moderate(ctx context.Context, model, text string) ([]string, error)
}
