package around

import (
	"context"

	"agentforge/shared/conversation"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/sessions/memory"
	"agentforge/shared/tools"
	"agentforge/shared/userfunction"
)

// Agent is an agent's conversation, with all that is done around it.
type Agent struct {
	*conversation.Conversation
	wrapper *Wrapper
	memory  *memory.Memory
	// message is what the middleware was given.
	message any
}

// Open starts the conversation. Even with an error the agent can say what it has spent.
func Open(ctx context.Context, box tools.Box, code userfunction.Caller, spec *nodes.Acting, task conversation.Task) (*Agent, error) {
	a := &Agent{wrapper: Wrap(box.Step, code)}
	task.Revise = func(ctx context.Context, message string) (string, error) {
		guarded, made, err := a.wrapper.Enter(ctx, message)
		a.message = guarded
		return jsonvalue.Text(made), err
	}
	task.Screen = a.wrapper.guard.Attachments
	var err error
	if a.Conversation, err = conversation.OpenActing(ctx, box, spec, task); err == nil {
		a.wrapper.guard.System, a.Restart = a.System, a.rerunner(box, spec)
		a.memory, err = memory.Recall(ctx, a.Conversation, spec.Session)
	}
	return a, err
}

// Close returns the node's output, made from what the conversation came to.
func (a *Agent) Close(ctx context.Context, output any) (any, error) {
	guarded, made, err := a.wrapper.Leave(ctx, output)
	if err != nil {
		return nil, err
	}
	return made, a.memory.Keep(ctx, a.Conversation, guarded)
}
