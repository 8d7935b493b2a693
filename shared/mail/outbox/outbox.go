// Package outbox keeps email in a folder, where there is no server to send it through.
package outbox

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/mail"
	"agentforge/shared/mail/eml"
)

const defaultSender = "AgentForge <agentforge@localhost>"

// writing makes looking for a mail and adding it one step.
var writing sync.Mutex

// Mailer implements mail.Mailer. Only the owner can read its files, since a link in one can approve.
type Mailer struct {
	Dir string
	// Sent, if set, is told of each new file.
	Sent func(message mail.Message, path string)
}

// Send implements mail.Mailer. It writes one .eml file for each ID and recipient.
func (m Mailer) Send(_ context.Context, message mail.Message) error {
	composed, err := eml.Compose(message, defaultSender)
	if err != nil {
		return err
	}
	path, err := m.add("."+eml.Key(message)+".eml", composed)
	if err != nil {
		return mail.Deferred(fault.ServiceUnavailable, err)
	}
	if path != "" && m.Sent != nil {
		m.Sent(message, path)
	}
	return nil
}

// add returns no path if a file with that ending is there already.
func (m Mailer) add(ending string, content io.WriterTo) (path string, err error) {
	writing.Lock()
	defer writing.Unlock()
	if err := os.MkdirAll(m.Dir, 0o700); err != nil {
		return "", err
	}
	entries, err := os.ReadDir(m.Dir)
	if err != nil || slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.HasSuffix(entry.Name(), ending) }) {
		return "", err
	}
	// The file gets its name last, so that half a mail never counts as sent.
	draft, err := os.CreateTemp(m.Dir, ".draft-*")
	if err != nil {
		return "", err
	}
	_, err = content.WriteTo(draft)
	if err = errors.Join(err, draft.Close()); err != nil {
		return "", errors.Join(err, os.Remove(draft.Name()))
	}
	path = filepath.Join(m.Dir, time.Now().UTC().Format("20060102T150405.000Z")+ending)
	return path, os.Rename(draft.Name(), path)
}
