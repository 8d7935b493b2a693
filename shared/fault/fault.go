// Package fault is the error that keeps its meaning across a boundary: in the
// store, in a run's JSON and in an HTTP problem.
package fault

import (
	"errors"
	"fmt"
	"time"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/secret/leak"
)

// Class decides what is done about a fault.
type Class string

// The classes.
const (
	Transient  Class = "transient"  // back off and try again
	Validation Class = "validation" // a value is wrong; a model is told and asked again
	Permission Class = "permission" // fail at once
	Resource   Class = "resource"   // a limit is reached
	Fatal      Class = "fatal"      // nothing to be done
)

// The transient codes, which a retry policy may name.
const (
	RateLimit          = "rate_limit"
	Timeout            = "timeout"
	ServiceUnavailable = "service_unavailable"
)

// maxMessage keeps a fault small enough for any record or event, whatever it quotes.
const maxMessage = 2000

// Error is a failure with a stable code.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Class   Class  `json:"class" enum:"transient,validation,permission,resource,fatal"`
	Node    string `json:"node,omitempty"`
	// RetryAfter is how long the other side asked us to stay away.
	RetryAfter time.Duration `json:"-"`
	// MayHaveActed is set if a request went out and no answer came back.
	MayHaveActed bool `json:"-"`
}

// New returns a fault with a formatted message.
func New(class Class, code, format string, args ...any) *Error {
	message := fmt.Sprintf(format, args...)
	if len(message) > maxMessage {
		// Half a key no longer has the shape of one.
		message = jsonvalue.Shorten(leak.Redact(message), maxMessage)
	}
	return &Error{Class: class, Code: code, Message: message}
}

func (e *Error) Error() string { return e.Message }

// As returns the fault in err's chain, or nil.
func As(err error) *Error {
	found, _ := errors.AsType[*Error](err)
	return found
}

// Is reports whether err is a fault with the given code.
func Is(err error, code string) bool {
	found := As(err)
	return found != nil && found.Code == code
}
