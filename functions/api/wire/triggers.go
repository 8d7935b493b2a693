package wire

import (
	"time"

	"agentforge/shared/triggers/index"
)

// Trigger is one of the active version's.
type Trigger struct {
	Name    string `json:"name"`
	Type    string `json:"type" enum:"webhook,sqs,schedule"`
	Version int    `json:"version"`

	URL       string `json:"url,omitempty" doc:"Where a webhook's posts go."`
	Secret    string `json:"secret,omitempty" doc:"The name of the secret that signs them."`
	SecretSet *bool  `json:"secret_set,omitempty"`

	Queue     string   `json:"queue,omitempty" doc:"Without it, a message must name the workflow."`
	QueueURLs []string `json:"queue_urls,omitempty" doc:"The queues that it takes messages from."`

	Schedule string    `json:"schedule,omitempty"`
	NextAt   time.Time `json:"next_at,omitzero" doc:"In the past while a tick is due."`

	LastFailure *index.TriggerFailure `json:"last_failure,omitempty"`
}
