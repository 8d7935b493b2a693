//go:build !linux

package sandbox

// capMemory leaves the cap to watchMemory.
func capMemory() error { return nil }
