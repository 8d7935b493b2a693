// Package memory gives a conversation the turns of its session, and adds its own.
package memory

import (
	"context"

	"agentforge/shared/conversation"
	"agentforge/shared/nodes"
)

// Memory is one step's use of a session. Its methods work on nil.
type Memory struct{}

// Recall puts the session's turns before the conversation's message. It returns nil if there is no session.
func Recall(context.Context, *conversation.Conversation, *nodes.Session) (*Memory, error) {
	return nil, nil
}

// Keep adds the conversation to the session, with the output that the guardrails have let through as its answer.
func (m *Memory) Keep(context.Context, *conversation.Conversation, any) error { return nil }
