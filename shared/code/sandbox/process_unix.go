//go:build unix

package sandbox

import "syscall"

// detached keeps Ctrl-C from the child, whose death would look like the code's failure.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
