package vault

import (
	"crypto/hmac"
	"crypto/sha256"
	"io"

	"agentforge/shared/secret"
)

// fingerprint recognises a secret in a text, and does not give it away.
type fingerprint struct {
	Length int `json:"length"`
	// Sum is that of its bytes. It rules out nearly every stretch of a text at the cost of an addition.
	Sum byte   `json:"sum"`
	MAC []byte `json:"mac"`
}

func fingerprintOf(key, workspace, value string) (print fingerprint) {
	if len(value) < secret.MinRedacted {
		return print
	}
	for i := range len(value) {
		print.Sum += value[i]
	}
	print.Length, print.MAC = len(value), sign(key, workspace, value)
	return print
}

func sign(key, workspace, value string) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	_, _ = io.WriteString(mac, "secret."+workspace+"."+value) // a hash takes all
	return mac.Sum(nil)
}

// find returns the secret, if the text holds it.
func (p fingerprint) find(key, workspace, text string) (value string, found bool) {
	var sum byte
	for end := 1; end <= len(text) && p.Length <= len(text); end++ {
		start := end - p.Length
		if sum += text[end-1]; start > 0 {
			sum -= text[start-1]
		}
		if start >= 0 && sum == p.Sum && hmac.Equal(p.MAC, sign(key, workspace, text[start:end])) {
			return text[start:end], true
		}
	}
	return "", false
}
