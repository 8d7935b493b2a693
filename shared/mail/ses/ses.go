// Package ses sends email through Amazon SES, version 1 of its API.
package ses

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/service/ses"
	"github.com/aws/aws-sdk-go-v2/service/ses/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"agentforge/shared/fault"
	"agentforge/shared/mail"
)

// Mailer implements mail.Mailer. From must be an identity that SES has verified.
type Mailer struct {
	Client *sdk.Client
	From   string
}

// Send implements mail.Mailer. SES gives each mail a Message-ID of its own, so the message's ID is not used.
func (m *Mailer) Send(ctx context.Context, message mail.Message) error {
	from := cmp.Or(message.From, m.From)
	if from == "" {
		return mail.Rejected(errors.New("it has no sender; set notifications.from to an address that SES has verified"))
	}
	content := func(text string) *types.Content { return &types.Content{Data: &text, Charset: new("UTF-8")} }
	body := &types.Body{Text: content(message.Text)}
	if message.HTML != "" {
		body.Html = content(message.HTML)
	}
	_, err := m.Client.SendEmail(ctx, &sdk.SendEmailInput{
		Source:      &from,
		Destination: &types.Destination{ToAddresses: []string{message.To}},
		Message:     &types.Message{Subject: content(message.SubjectLine()), Body: body},
	})
	if err != nil {
		return classify(err)
	}
	return nil
}

func classify(err error) *fault.Error {
	status, name := 0, ""
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		status = response.HTTPStatusCode()
	}
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		name, err = refusal.ErrorCode(), refusal
	}
	switch {
	case status == http.StatusTooManyRequests || strings.Contains(name, "Throttl"): // SES throttles with a 400
		return mail.Deferred(fault.RateLimit, err)
	case status == http.StatusRequestTimeout || errors.Is(err, context.DeadlineExceeded):
		return mail.Deferred(fault.Timeout, err)
	case status >= 400 && status < 500:
		return mail.Rejected(err)
	}
	return mail.Deferred(fault.ServiceUnavailable, err)
}
