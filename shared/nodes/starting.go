package nodes

// Starting is what starts a workflow's runs, and when they may start. It has no effect on a workflow that another one calls.
type Starting struct {
	Concurrency
	Triggers []Trigger `json:"triggers" doc:"The webhooks, queues and schedules that start runs of the active version."`
}
