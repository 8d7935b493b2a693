//go:build unix

package mcpclient

import (
	"os"
	"os/exec"
	"syscall"
)

// detach gives the server a process group of its own, so that Ctrl-C does not cut a write in half.
func detach(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// kill ends the whole group, since a launcher such as npx has children.
func kill(server *os.Process) { _ = syscall.Kill(-server.Pid, syscall.SIGKILL) }
