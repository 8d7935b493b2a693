package triggers

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"

	"agentforge/shared/auth"
	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/store"
	"agentforge/shared/workspace"
)

// The attributes of a message that we read, and those that a dead letter is given.
const (
	WorkflowAttribute  = "workflow"
	WorkspaceAttribute = "workspace"
	KeyAttribute       = "idempotency_key"
	TraceAttribute     = "traceparent"
	ErrorAttribute     = "agentforge_error"
)

// Message is one of a queue's.
type Message struct {
	ID, Body string
	// Group is set in a FIFO queue.
	Group      string
	Attributes map[string]Attribute
}

// Attribute is a message's, as SQS has it.
type Attribute struct {
	Type, Text string
	Binary     []byte
}

// key is the same for each delivery of a message, also for one that comes back from the dead letters.
func (m Message) key() string { return cmp.Or(m.Attributes[KeyAttribute].Text, m.ID) }

// Sender is the port through which a message is put on a queue.
type Sender interface {
	Send(ctx context.Context, to workspace.QueueURL, message Message) error
}

// Queue is one that a workspace has registered, and that an active workflow listens to.
type Queue struct {
	workspace.Queue
	Workspace string
	// Names has what each workflow that asks for all of its messages calls it.
	Names map[string]string
}

// Queues lists them for all workspaces. An error in one keeps no other from being listed.
func (s Service) Queues(ctx context.Context) (queues []Queue, _ error) {
	workspaces, err := auth.ListWorkspaces(ctx, s.Runs.Table)
	for _, each := range workspaces {
		// A queue is read with the server's own rights, as a program is run.
		if each.Programs {
			found, listErr := s.queuesOf(ctx, each.Name)
			queues, err = append(queues, found...), errors.Join(err, listErr)
		}
	}
	return queues, err
}

func (s Service) queuesOf(ctx context.Context, name string) ([]Queue, error) {
	listeners, err := s.index(name).Listeners(ctx)
	configs, queues := map[string]*workspace.Config{}, map[workspace.QueueURL]Queue{}
	for _, listener := range listeners {
		if configs[listener.ConfigPath] == nil {
			config, err := s.Runs.Versions.Registry.Config(ctx, name, listener.ConfigPath)
			if err != nil {
				return nil, err
			}
			configs[listener.ConfigPath] = config
		}
		for called, queue := range configs[listener.ConfigPath].Queues {
			if listener.Queue != "" && listener.Queue != called {
				continue
			}
			if _, listed := queues[queue.URL]; !listed {
				queues[queue.URL] = Queue{queue, name, map[string]string{}}
			}
			if listener.Queue != "" {
				queues[queue.URL].Names[listener.Workflow] = called
			}
		}
	}
	return slices.Collect(maps.Values(queues)), err
}

// Batch is some messages of one queue.
type Batch struct {
	Messages []Message
	// Shared is set for the stack's trigger queue, which serves all workspaces.
	Shared bool
	// Registered has any other queue, once for each workspace that listens to it.
	Registered []Queue
	// DeadLetters takes what is refused, if the queue has no place of its own for that. It may be "".
	DeadLetters workspace.QueueURL
}

// Receive starts the runs of a batch, and returns the ids of the messages that must stay on the queue.
func (s Service) Receive(ctx context.Context, batch Batch, sender Sender) (kept []string) {
	heldUp := map[string]bool{}
	for _, message := range batch.Messages {
		if !heldUp[message.Group] {
			err := s.receive(ctx, batch, message, sender)
			if err == nil {
				continue
			}
			if ctx.Err() == nil {
				slog.ErrorContext(ctx, "a message started no run, and stays on its queue", "message", message.ID, "error", err)
			}
		}
		// In a FIFO queue, no message may pass one of its group.
		kept, heldUp[message.Group] = append(kept, message.ID), message.Group != ""
	}
	return kept
}

func (s Service) receive(ctx context.Context, batch Batch, message Message, sender Sender) error {
	queue, err := s.queueOf(ctx, batch, message)
	// settle moves what can never start a run to the dead letters at once, where SQS would take its time and give no reason.
	settle := func(workflow string, err error) error {
		refusal, to := Refusal(err), cmp.Or(queue.DeadLetterURL, batch.DeadLetters)
		if refusal == nil || to == "" {
			return err
		}
		slog.WarnContext(ctx, "a message is a dead letter", "message", message.ID, "workspace", queue.Workspace, "workflow", workflow, "code", refusal.Code)
		return sender.Send(ctx, to, message.deadLetter(workflow, refusal))
	}
	workflows := slices.Sorted(maps.Keys(queue.Names))
	if named := message.Attributes[WorkflowAttribute].Text; named != "" {
		workflows = []string{named}
	}
	if err == nil && len(workflows) == 0 {
		err = fault.New(fault.Validation, "no_workflow", "the message names no workflow; give it the attribute %s, of type String", WorkflowAttribute)
	}
	if err != nil {
		return settle("", err)
	}
	for _, workflow := range workflows {
		err = errors.Join(err, settle(workflow, s.deliverMessage(ctx, queue, workflow, message)))
	}
	return err
}

// queueOf finds the workspace that a message is for. That of a registered queue is not the message's to choose.
func (s Service) queueOf(ctx context.Context, batch Batch, message Message) (Queue, error) {
	named := message.Attributes[WorkspaceAttribute].Text
	if batch.Shared {
		found, err := auth.FindWorkspace(ctx, store.NewSession(s.Runs.Table), cmp.Or(named, auth.DefaultWorkspace))
		if found == nil {
			return Queue{}, cmp.Or[error](err, fault.New(fault.Validation, "not_found", "there is no workspace %q", jsonvalue.Shorten(named, 100)))
		}
		return Queue{Workspace: found.Name}, nil
	}
	switch i := slices.IndexFunc(batch.Registered, func(queue Queue) bool { return queue.Workspace == named }); {
	case len(batch.Registered) == 0:
		return Queue{}, fault.New(fault.Validation, "unknown_queue", "no active workflow listens to this queue; register it in %s, and activate one with an sqs trigger", workspace.FileName)
	case len(batch.Registered) == 1 && named == "":
		return batch.Registered[0], nil
	case i >= 0:
		return batch.Registered[i], nil
	}
	return Queue{Queue: batch.Registered[0].Queue}, fault.New(fault.Validation, "unknown_queue",
		"the message's attribute %s must name one of the workspaces that listen to this queue", WorkspaceAttribute)
}

func (s Service) deliverMessage(ctx context.Context, queue Queue, workflow string, message Message) error {
	const longestKey = 256
	target, err := s.Find(ctx, queue.Workspace, workflow, nodes.SQSTrigger)
	if err != nil {
		return err
	}
	target.Triggers = slices.DeleteFunc(target.Triggers, func(t nodes.Trigger) bool { return t.SQS.Queue != "" && t.SQS.Queue != queue.Names[workflow] })
	switch {
	case len(target.Triggers) == 0:
		return fault.New(fault.Validation, "unknown_queue", "the workflow %s listens only to other queues", workflow)
	case len(message.key()) > longestKey:
		return s.Failed(ctx, target, target.Triggers[0], message.ID, fault.New(fault.Validation, "invalid_payload", "the attribute %s has more than %d bytes", KeyAttribute, longestKey))
	}
	_, err = s.Deliver(ctx, target, Delivery{
		Source: "sqs", ID: message.key(), Chosen: message.key() != message.ID,
		Body: []byte(message.Body), Traceparent: message.Attributes[TraceAttribute].Text,
	})
	return err
}

// deadLetter is the message with its reason. Sent again, it reaches only the workflow that refused it.
func (m Message) deadLetter(workflow string, refusal *fault.Error) Message {
	const mostAttributes = 10 // SQS's limit
	attributes := map[string]Attribute{}
	for name, text := range map[string]string{
		ErrorAttribute: refusal.Code + ": " + refusal.Message, KeyAttribute: m.key(),
		WorkflowAttribute: cmp.Or(workflow, m.Attributes[WorkflowAttribute].Text), WorkspaceAttribute: m.Attributes[WorkspaceAttribute].Text,
	} {
		if text != "" {
			attributes[name] = Attribute{Type: "String", Text: text}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Attributes)) {
		if _, set := attributes[name]; !set && len(attributes) < mostAttributes {
			attributes[name] = m.Attributes[name]
		}
	}
	m.Attributes = attributes
	return m
}
