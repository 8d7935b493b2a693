package trigger

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"agentforge/shared/auth"
	"agentforge/shared/notify"
	"agentforge/shared/triggers"
)

// replayWindow is how far a signed timestamp may be from our clock.
const replayWindow = 5 * time.Minute

// signedPost is a post that claims to be signed.
type signedPost struct {
	triggers.Delivery
	// at is zero where no time is signed.
	at         time.Time
	isSignedBy func(secret string) bool
}

var (
	// A Standard Webhooks signature covers ID.TIMESTAMP.BODY. Whoever has seen one must not be able to
	// pass it off for other parts of the same text, or for GitHub's signature of all of it.
	standardID   = regexp.MustCompile(`^[!#-~]{1,256}$`)
	standardText = regexp.MustCompile(`^[!#-~]{1,256}\.\d{10}\.`)
	gitHubEvent  = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)
)

// readSignature returns nil if the post has none.
func readSignature(header http.Header, body []byte) *signedPost {
	switch {
	case header.Get("Webhook-Signature") != "":
		return readStandard(header, body)
	case header.Get("X-Hub-Signature-256") != "":
		return readGitHub(header, body)
	}
	return nil
}

func readStandard(header http.Header, body []byte) *signedPost {
	id := header.Get("Webhook-Id")
	seconds, err := strconv.ParseInt(header.Get("Webhook-Timestamp"), 10, 40)
	post := &signedPost{Delivery: triggers.Delivery{Source: "webhook", ID: id, Chosen: true, Body: body, Fields: eventField("")}, at: time.Unix(seconds, 0)}
	post.isSignedBy = func(secret string) bool {
		return err == nil && standardID.MatchString(id) && !standardText.MatchString(id+".") &&
			notify.Webhook{Secret: secret}.HasSigned(id, post.at, body, header.Get("Webhook-Signature"))
	}
	return post
}

// readGitHub names the delivery by its body. GitHub signs neither its id nor a time, so with a new id a post could be replayed for ever.
func readGitHub(header http.Header, body []byte) *signedPost {
	hash, event := sha256.Sum256(body), gitHubEvent.FindString(header.Get("X-GitHub-Event"))
	post := &signedPost{Delivery: triggers.Delivery{Source: "github", ID: hex.EncodeToString(hash[:]), Body: body, Fields: eventField(event)}}
	// GitHub's default content type is a form with the JSON in it.
	if encoded, isForm := bytes.CutPrefix(body, []byte("payload=%7B")); isForm {
		if decoded, err := url.QueryUnescape(string(encoded)); err == nil {
			post.Body = []byte("{" + decoded)
		}
	}
	post.isSignedBy = func(secret string) bool {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write(body)
		matches := auth.Same("sha256="+hex.EncodeToString(mac.Sum(nil)), strings.ToLower(header.Get("X-Hub-Signature-256")))
		return matches && secret != "" && !standardText.Match(body)
	}
	return post
}

func eventField(event string) map[string]any { return map[string]any{"event": event} }

// checkTime refuses a post that was signed too long ago.
func (p *signedPost) checkTime(now time.Time) error {
	if p.at.IsZero() || now.Sub(p.at).Abs() <= replayWindow {
		return nil
	}
	return auth.Unauthorized("webhook-timestamp is more than %.0f minutes from the server's time; sign each attempt anew, with the time in seconds", replayWindow.Minutes())
}
