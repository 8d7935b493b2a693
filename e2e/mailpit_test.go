//go:build node && !localstack

package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/stretchr/testify/require"
)

// withMail starts mailpit, a real SMTP server, and returns a reader of the one mail that it gets.
func (s *stack) withMail() func(to string) email {
	t, smtp, web := s.t, freePort(s.t), freePort(s.t)
	mailpit := exec.CommandContext(t.Context(), "../bin/tools/mailpit/mailpit", "--smtp", "127.0.0.1:"+smtp, "--listen", "127.0.0.1:"+web,
		"--disable-version-check", "--smtp-disable-rdns", "--database", filepath.Join(t.TempDir(), "mail.db"), "--quiet")
	require.NoError(t, mailpit.Start())
	t.Cleanup(func() { _ = mailpit.Wait() })
	inbox := &stack{t: t, url: "http://127.0.0.1:" + web}
	require.Eventually(t, func() bool { return answersOK(t, inbox.url+"/readyz") }, time.Minute, 20*time.Millisecond)
	s.configure(fmt.Sprintf("notifications: {base_url: %q, smtp: {host: 127.0.0.1, port: %s, from: runs@example.com}}", s.url, smtp))
	return func(to string) email {
		var message struct {
			email
			To, Bcc []struct{ Address string }
		}
		inbox.get("/api/v1/message/latest").into(t, http.StatusOK, &message)
		require.Equal(t, fmt.Sprintf("[{%s}] []", to), fmt.Sprint(message.To, message.Bcc))
		return message.email
	}
}

// requireWokenByToken has nothing to check: an embedded execution ends while its run waits.
func (*stack) requireWokenByToken(*run) {}
