// Package mail is the port through which email is sent.
package mail

import (
	"context"
	"strings"

	"agentforge/shared/fault"
)

// Message is an email in plain text, and optionally in HTML too.
type Message struct {
	To, Subject, Text, HTML string
	// ID stays the same when a send is retried, so that a mailbox can drop the second copy.
	ID string
	// From, if set, overrides the mailer's sender.
	From string
	// Link is where the mail leads, for whoever shows it in brief.
	Link string
}

// SubjectLine is the subject as it is safe in a header: a line break would
// end the header, and a reader would decode =?...?= into any character.
func (m Message) SubjectLine() string {
	return strings.ReplaceAll(strings.Join(strings.Fields(m.Subject), " "), "=?", "= ?")
}

// Mailer sends email. A send has no idempotency key, so one that is retried may arrive twice.
type Mailer interface {
	// Send fails with a *fault.Error: Transient if trying again may help, else Fatal.
	Send(ctx context.Context, message Message) error
}

// Rejected is the fault for a mail that would fail again.
func Rejected(reason error) *fault.Error {
	return fault.New(fault.Fatal, "mail_rejected", "the mail cannot be sent: %v", reason)
}

// Deferred is the fault for a mail that may go out later. Code is one of the transient codes.
func Deferred(code string, reason error) *fault.Error {
	return fault.New(fault.Transient, code, "the mail was not sent: %v", reason)
}
