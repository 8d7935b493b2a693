package ses_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/ses"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/shared/fault"
	"agentforge/shared/mail"
	"agentforge/shared/mail/ses"
)

func send(t *testing.T, handler http.HandlerFunc) error {
	server := httptest.NewServer(handler)
	defer server.Close()
	mailer := ses.Mailer{Client: sdk.New(sdk.Options{Region: "us-east-1", BaseEndpoint: &server.URL, RetryMaxAttempts: 1}), From: "a@example.com"}
	return mailer.Send(t.Context(), mail.Message{From: "b@example.com", To: "c@example.com", Subject: "A\nB", Text: "Hi", HTML: "<p>Hi"})
}

func TestBothPartsAreSent(t *testing.T) {
	require.NoError(t, send(t, func(w http.ResponseWriter, r *http.Request) {
		for key, want := range map[string]string{
			"Source": "b@example.com", "Message.Subject.Data": "A B", "Message.Body.Text.Data": "Hi", "Message.Body.Html.Data": "<p>Hi",
		} {
			assert.Equal(t, want, r.FormValue(key))
		}
		_, _ = fmt.Fprint(w, "<SendEmailResponse><SendEmailResult><MessageId>1</MessageId></SendEmailResult></SendEmailResponse>")
	}))
}

func TestRefusalsAreClassified(t *testing.T) {
	for name, c := range map[string]struct {
		status int
		class  fault.Class
	}{"Throttling": {400, fault.Transient}, "MessageRejected": {400, fault.Fatal}, "InternalFailure": {500, fault.Transient}} {
		err := send(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			_, _ = fmt.Fprintf(w, "<ErrorResponse><Error><Code>%s</Code></Error></ErrorResponse>", name)
		})
		require.ErrorContains(t, err, name)
		assert.Equal(t, c.class, fault.As(err).Class, name)
	}
}
