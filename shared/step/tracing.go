package step

// IsTracedInFull reports whether the run's trace will show prompts, which are otherwise not kept.
func (s *Step) IsTracedInFull() bool { return s.run.Tracing.On && s.Config.Telemetry.Captures() }
