// Package eml puts a message into the Internet Message Format, for the mailers that need it whole.
package eml

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"agentforge/shared/mail"
)

var unsafeInKey = regexp.MustCompile(`[^\w-]+`)

// Key names one message to one recipient, in a form that fits a header and a
// file name. A message without an ID gets a new key each time.
func Key(message mail.Message) string {
	id := cmp.Or(message.ID, rand.Text())
	digest := sha256.Sum256([]byte(id + "\x00" + message.To))
	return fmt.Sprintf("%.60s-%x", unsafeInKey.ReplaceAllString(id, "-"), digest[:6])
}

// Compose builds the mail. From is the sender unless the message names its own.
func Compose(message mail.Message, from string) (*gomail.Msg, error) {
	composed := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if err := composed.From(cmp.Or(message.From, from)); err != nil {
		return nil, mail.Rejected(fmt.Errorf("its sender: %w", err))
	}
	if err := composed.To(message.To); err != nil {
		return nil, mail.Rejected(fmt.Errorf("its recipient: %w", err))
	}
	sender := composed.GetFrom()[0].Address
	composed.SetMessageIDWithValue(Key(message) + sender[strings.LastIndex(sender, "@"):])
	composed.Subject(message.SubjectLine())
	composed.SetGenHeader("Auto-Submitted", "auto-generated") // keeps out-of-office replies away
	composed.SetBodyString(gomail.TypeTextPlain, message.Text)
	if message.HTML != "" {
		composed.AddAlternativeString(gomail.TypeTextHTML, message.HTML)
	}
	return composed, nil
}
