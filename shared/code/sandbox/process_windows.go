package sandbox

import "syscall"

// detached keeps Ctrl-C from the child, whose death would look like the code's failure.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
