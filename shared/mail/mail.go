// Package mail is the port through which email is sent.
package mail

import "context"

// Message is an email in plain text.
type Message struct{ To, Subject, Text string }

// Mailer sends email. A send has no idempotency key, so one that is retried may arrive twice.
type Mailer interface {
	Send(ctx context.Context, message Message) error
}
