package embedded

import (
	"fmt"
	"path/filepath"

	"agentforge/functions/notify"
	"agentforge/shared/links"
	"agentforge/shared/mail"
	"agentforge/shared/mail/outbox"
	"agentforge/shared/runs"
	"agentforge/shared/step"
)

// DefaultPort is where dev serves, and so where links lead while it does not.
const DefaultPort = 3000

// notifier leaves mail in the data folder, unless the workspace has an SMTP server.
func notifier(env *step.Env, signer *links.Signer, options Options) notify.Handler {
	tell := func(format string, args ...any) {
		if options.OnNews != nil {
			options.OnNews(fmt.Sprintf(format, args...))
		}
	}
	return notify.Handler{
		Env: env, Links: signer,
		BaseURL: func() string {
			if dev := FindDev(options.DataDir); dev != nil {
				return dev.URL
			}
			return fmt.Sprintf("http://127.0.0.1:%d", DefaultPort)
		},
		Mailer: &outbox.Mailer{Dir: filepath.Join(options.DataDir, "outbox"), Sent: func(message mail.Message, path string) {
			tell("No SMTP server is set, so a mail to %s is in the outbox: %s\n  %s\n  %s", message.To, path, message.Subject, message.Link)
		}},
		OnFailed: func(run *runs.Run, delivery runs.Delivery) {
			tell("Run %s: a notification by %s was not sent (%s): %s", run.ID, delivery.Channel, delivery.Status, delivery.Error)
		},
	}
}
