package runs

import (
	"cmp"
	"context"
	"encoding/json"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/secret"
	"agentforge/shared/secret/vault"
)

// What people send is screened before it is stored. Data that a run acts on is refused if it holds a
// secret, since it must not change unseen. Remarks and scripted replies are redacted.

// Screen knows the secrets of a workspace, and those that the workspace file at a path refers to.
func (s *Service) Screen(ctx context.Context, workspace, configPath string) (vault.Screen, error) {
	return s.Secrets.Screen(ctx, workspace, func() []string {
		config, _ := s.Versions.Registry.Config(ctx, workspace, configPath) // a broken file must not keep a run from being stopped
		return secret.NamesIn(config)
	})
}

func (h *Handle) screen(ctx context.Context) (vault.Screen, error) {
	_, version, err := h.Load(ctx)
	if err != nil {
		return vault.Screen{}, err
	}
	return h.service.Screen(ctx, h.Workspace, version.Version.ConfigPath)
}

// screenOrder returns the order's script as it may be stored.
func (s *Service) screenOrder(ctx context.Context, order Order, configPath string) (json.RawMessage, error) {
	screen, err := s.Screen(ctx, order.Workspace, configPath)
	if err != nil {
		return nil, err
	}
	err = cmp.Or(refuse(screen, "input", order.Input), refuse(screen, "context", order.Context), refuse(screen, "scope", order.Scope))
	if err != nil || !json.Valid(order.Script) {
		return order.Script, err
	}
	redacted, err := (*secret.Set)(nil).RedactData(json.RawMessage(secret.EditJSON(string(order.Script), func(_, text string) string { return screen.Redact(text) })))
	if err != nil {
		return nil, err
	}
	return jsonvalue.Encode(redacted)
}

func (h *Handle) screenAnswer(ctx context.Context, answer *Answer) error {
	screen, err := h.screen(ctx)
	answer.Decision.Comment = screen.Redact(answer.Decision.Comment)
	return cmp.Or(err, refuse(screen, "input", answer.Input))
}

func (h *Handle) screenOutput(ctx context.Context, output json.RawMessage) error {
	screen, err := h.screen(ctx)
	return cmp.Or(err, refuse(screen, "output", output))
}

// screenRemark never fails: at worst it knows only shapes.
func (h *Handle) screenRemark(ctx context.Context, remark string) string {
	if remark == "" {
		return ""
	}
	screen, _ := h.screen(ctx)
	return screen.Redact(remark)
}

func refuse(screen vault.Screen, root string, value any) error {
	data, err := jsonvalue.Encode(value)
	if err != nil {
		return err
	}
	plain, err := jsonvalue.Decode(data)
	return cmp.Or(err, screen.Refuse(root, plain))
}
