//go:build node

package e2e

import (
	"crypto/rand"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type email struct{ Subject, Text, HTML string }

func TestAMailArrivesAndItsLinkResumesTheRun(t *testing.T) {
	t.Parallel()
	s, lead := newStack(t), strings.ToLower(rand.Text())+"@example.com"
	mailTo := s.withMail()
	hostileDraft(s)
	r := s.run(draftAndReview(`notification: {channels: [email], recipients: [`+lead+`], message: "{{upstream.draft.output.subject}}"}`, `mapping: "{{upstream.review.output.actor}}"`), object{})
	s.await(r, "notification_sent", "")

	mail := mailTo(lead)
	require.NotContains(t, mail.Subject, "\n")
	require.NotContains(t, mail.HTML, "<script")
	require.NotRegexp(t, `(?m)^Bcc:`, mail.Text)
	require.Contains(t, mail.Text, "<script>alert(1)</script>")
	link := regexp.MustCompile(`http\S+/approve/\S+`).FindString(mail.Text)
	require.Equal(t, s.url+pathOfLink(link), link)
	require.Contains(t, string(s.get(pathOfLink(link), "Authorization", "").body), "cost so far $0.0035")
	require.Equal(t, http.StatusOK, s.submit(pathOfLink(link), "action=approved").status)
	s.settle(r).completedWith(t, `"`+lead+`"`)
	s.requireWokenByToken(r)
}
