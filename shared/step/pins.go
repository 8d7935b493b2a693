package step

import "agentforge/shared/pins"

// Pins is the tools that the run's version has pinned.
func (s *Step) Pins() pins.Version {
	return pins.Version{
		Table: s.env.Runs.Table, Blobs: s.env.Runs.Blobs, Cache: &s.env.pins,
		Workspace: s.run.Workspace, Workflow: s.run.Workflow, Number: s.run.Version,
	}
}
