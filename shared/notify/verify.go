package notify

import (
	"crypto/hmac"
	"strings"
	"time"
)

// HasSigned reports whether one of the signatures in a webhook-signature header was made with the secret.
func (w Webhook) HasSigned(id string, at time.Time, body []byte, signatures string) (signed bool) {
	header, err := w.sign(id, at, body)
	for given := range strings.FieldsSeq(signatures) {
		signed = signed || (err == nil && hmac.Equal([]byte(given), []byte(header.Get("Webhook-Signature"))))
	}
	return signed
}
