//go:build node && localstack

package e2e

import (
	"net/http"
	"slices"

	"github.com/stretchr/testify/require"
)

// withMail returns a reader of what SES has sent.
func (s *stack) withMail() func(to string) email {
	return func(to string) email {
		var sent struct {
			Messages []struct {
				Subject     string
				Destination struct{ ToAddresses []string }
				Body        struct {
					Text string `json:"text_part"`
					HTML string `json:"html_part"`
				}
			}
		}
		(&stack{t: s.t, url: cloud.endpoint}).get("/_aws/ses", "Authorization", "").into(s.t, http.StatusOK, &sent)
		for _, message := range sent.Messages {
			if slices.Equal(message.Destination.ToAddresses, []string{to}) {
				return email{message.Subject, message.Body.Text, message.Body.HTML}
			}
		}
		require.FailNow(s.t, "SES has sent nothing to "+to)
		return email{}
	}
}

func (s *stack) requireWokenByToken(r *run) {
	require.Equal(s.t, 1, s.cloud().record(r).Epoch, "the execution that waited is the one that finished")
}
