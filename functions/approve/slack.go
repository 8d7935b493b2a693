package approve

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/links"
	"agentforge/shared/nodes"
	"agentforge/shared/notify"
	"agentforge/shared/runs"
	"agentforge/shared/secret"
)

// serveSlack takes the press of a button. Once a press is known to be Slack's, it is
// answered with 200 whatever came of it, and the person is told through Slack.
func (h Handler) serveSlack(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	press, link, err := h.verify(r)
	if press == nil || press.Token == "" {
		status, problem := explain(ctx, err)
		http.Error(w, problem, status)
		return
	}
	actor := fmt.Sprintf("%s (Slack %s)", press.UserName, press.UserID)
	var question *runs.Question
	if err == nil {
		question, err = h.Env.Runs.Question(ctx, link.Ref(), link.Wait, link.Serial)
	}
	if err == nil {
		decision := runs.Decision{Action: press.Action, Actor: actor, Via: nodes.ChannelSlack}
		err = h.Env.Runs.Respond(ctx, link.Ref(), runs.Answer{Node: question.Node, WaitID: link.Wait, Serial: link.Serial, Decision: decision})
	}
	_, outcome := explain(ctx, err)
	if err == nil {
		outcome = fmt.Sprintf("%s, step %s: answered %q by %s", question.Run.Workflow, question.Label(), press.Action, actor)
	}
	// Slack wants its answer within 3 seconds, and a Lambda does nothing after it has given it.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if replyErr := notify.ReplyToSlack(ctx, press.ResponseURL, outcome, err == nil); replyErr != nil {
		slog.WarnContext(ctx, "Slack could not be told of an answer", "run", link.Run, "error", replyErr)
	}
}

// verify returns no press unless Slack has signed it. Its link says whose signing secret applies, and may have expired.
func (h Handler) verify(r *http.Request) (*notify.SlackPress, links.Link, error) {
	ctx := r.Context()
	body, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		return nil, links.Link{}, fault.New(fault.Validation, "method_not_allowed", "This address is for Slack to post to.")
	}
	press, err := notify.ParseSlackPress(body)
	if err != nil || press.Token == "" {
		return nil, links.Link{}, err // a button that is a link only needs acknowledging
	}
	link, refusal := h.Links.Open(ctx, press.Token)
	if refusal != nil && !fault.Is(refusal, "expired_link") {
		return nil, link, refusal
	}
	signing, err := h.signingSecret(ctx, link)
	if err == nil {
		err = notify.VerifySlack(r.Header, body, signing, h.Links.Now())
	}
	if err != nil {
		return nil, link, err
	}
	return press, link, refusal
}

// signingSecret reads no other secret, since this function faces the world.
func (h Handler) signingSecret(ctx context.Context, link links.Link) (string, error) {
	_, version, err := h.Env.Runs.Open(link.Ref()).Load(ctx)
	if err != nil {
		return "", err
	}
	config, err := h.Env.Registry.Config(ctx, link.Workspace, version.Version.ConfigPath)
	if err != nil || config.Notifications.Slack == nil || link.Channel != nodes.ChannelSlack {
		return "", err
	}
	setting := config.Notifications.Slack.SigningSecret
	secrets, err := secret.Load(ctx, h.Env.Secrets, link.Workspace, secret.Names(setting))
	if err != nil {
		return "", err
	}
	return secrets.Expand(setting)
}
