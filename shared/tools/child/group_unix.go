//go:build unix

package child

import (
	"os"
	"os/exec"
	"syscall"
)

// detach gives the program a process group of its own, so that Ctrl-C does not cut a write in half.
func detach(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// Kill ends the whole group, since a launcher such as npx has children.
func Kill(process *os.Process) { _ = syscall.Kill(-process.Pid, syscall.SIGKILL) }
