// Package ses sends email through Amazon SES, version 1 of its API.
package ses

import (
	"context"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/service/ses"
	"github.com/aws/aws-sdk-go-v2/service/ses/types"

	"agentforge/shared/mail"
)

// Mailer implements mail.Mailer. From must be an identity that SES has verified.
type Mailer struct {
	Client *sdk.Client
	From   string
}

// Send implements mail.Mailer.
func (m *Mailer) Send(ctx context.Context, message mail.Message) error {
	content := func(text string) *types.Content { return &types.Content{Data: &text, Charset: new("UTF-8")} }
	_, err := m.Client.SendEmail(ctx, &sdk.SendEmailInput{
		Source:      &m.From,
		Destination: &types.Destination{ToAddresses: []string{message.To}},
		Message: &types.Message{
			Subject: content(strings.Join(strings.Fields(message.Subject), " ")), // a line break would end the header
			Body:    &types.Body{Text: content(message.Text)},
		},
	})
	return err
}
