package outbox_test

import (
	"bytes"
	"mime"
	netmail "net/mail"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/shared/mail"
	"agentforge/shared/mail/outbox"
)

func TestAMailIsWrittenOnceForEachRecipient(t *testing.T) {
	dir, paths := filepath.Join(t.TempDir(), "outbox"), make(chan string, 10)
	mailer := outbox.Mailer{Dir: dir, Sent: func(_ mail.Message, path string) { paths <- path }}
	var sends sync.WaitGroup
	for range 5 {
		for _, to := range []string{"a@example.com", "b@example.com"} {
			sends.Go(func() {
				assert.NoError(t, mailer.Send(t.Context(), mail.Message{ID: "../run/1", To: to, Text: "Hello"}))
			})
		}
	}
	sends.Wait()
	require.Len(t, paths, 2)
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 2)
	info, err := os.Stat(<-paths)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
	assert.Regexp(t, `^\d{8}T[\d.]+Z\.-run-1-\w+\.eml$`, info.Name())
}

func TestASubjectAddsNoHeaderAndHidesNoLineBreak(t *testing.T) {
	for subject, want := range map[string]string{
		"Zoë\r\nBcc: x@example.com": "Zoë Bcc: x@example.com",
		"=?utf-8?q?a=0Ab?=":         "= ?utf-8?q?a=0Ab?=",
	} {
		var path string
		mailer := outbox.Mailer{Dir: t.TempDir(), Sent: func(_ mail.Message, written string) { path = written }}
		require.NoError(t, mailer.Send(t.Context(), mail.Message{To: "a@example.com", Subject: subject}))
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		read, err := netmail.ReadMessage(bytes.NewReader(data))
		require.NoError(t, err)
		decoded, err := new(mime.WordDecoder).DecodeHeader(read.Header.Get("Subject"))
		require.NoError(t, err)
		assert.Equal(t, want, decoded)
		assert.Empty(t, read.Header.Get("Bcc"))
	}
}
