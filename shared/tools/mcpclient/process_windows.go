package mcpclient

import (
	"os"
	"os/exec"
	"syscall"
)

// detach gives the server a process group of its own, so that Ctrl-C does not cut a write in half.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func kill(server *os.Process) { _ = server.Kill() }
