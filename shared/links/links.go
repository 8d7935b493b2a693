// Package links signs the links with which one person may answer one wait, with no key.
package links

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/runs"
)

// Link is what a token stands for. It never holds a task token.
type Link struct {
	Workspace string `json:"w"`
	Run       string `json:"r"`
	Wait      string `json:"q"`
	Serial    int    `json:"s"`
	// Recipient is a person, or empty for a link that was sent to a channel.
	Recipient string `json:"p,omitempty"`
	Channel   string `json:"c,omitempty"`
	Expires   int64  `json:"e"`
}

// Lifetime is how long a link lasts beyond its wait's deadline, or else beyond when it is made.
const Lifetime = 7 * 24 * time.Hour

// To returns a link to a wait, for a recipient or a channel.
func (s *Signer) To(ref runs.Ref, wait runs.WaitHead, serial int, recipient, channel string) Link {
	from := s.Now()
	if wait.Deadline.After(from) {
		from = wait.Deadline
	}
	return Link{ref.Workspace, ref.ID, wait.ID, serial, recipient, channel, from.Add(Lifetime).Unix()}
}

// Ref names the link's run.
func (l Link) Ref() runs.Ref { return runs.Ref{Workspace: l.Workspace, ID: l.Run} }

// Signer makes and checks tokens.
type Signer struct {
	Key func(context.Context) (string, error)
	Now func() time.Time
}

func (s *Signer) signature(ctx context.Context, payload string) (string, error) {
	key, err := s.Key(ctx)
	if err == nil && key == "" {
		err = errors.New("there is no signing key")
	}
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte("approve." + payload))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)), err
}

// Sign returns the token of a link.
func (s *Signer) Sign(ctx context.Context, link Link) (string, error) {
	data, err := json.Marshal(link)
	if err != nil {
		return "", err
	}
	payload := base64.RawURLEncoding.EncodeToString(data)
	signature, err := s.signature(ctx, payload)
	return payload + "." + signature, err
}

// Open returns the link behind a token that is genuine. One that has expired comes with an error.
func (s *Signer) Open(ctx context.Context, token string) (link Link, err error) {
	payload, given, _ := strings.Cut(token, ".")
	signature, err := s.signature(ctx, payload)
	if err != nil {
		return link, err
	}
	data, err := base64.RawURLEncoding.DecodeString(payload)
	if !hmac.Equal([]byte(given), []byte(signature)) || err != nil || json.Unmarshal(data, &link) != nil {
		return Link{}, fault.New(fault.Permission, "invalid_link", "This link is not valid. Check that all of it was copied.")
	}
	if s.Now().Unix() >= link.Expires {
		return link, fault.New(fault.Permission, "expired_link", "This link has expired. Whoever runs the workflow can send a new one, by resuming the run.")
	}
	return link, nil
}
