package sandbox

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"syscall"

	"agentforge/shared/code"
)

// capMemory limits how far the address space may grow. RLIMIT_DATA would let one
// huge allocation through, since Go maps memory over space that it has reserved.
func capMemory() error {
	startThreads()
	status, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return err
	}
	var pages uint64
	if _, err := fmt.Sscan(string(status), &pages); err != nil {
		return err
	}
	room := uint64(code.MaxMemoryBytes)
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		room *= 4 // the detector maps shadows of the heap
	}
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &limit); err != nil {
		return err
	}
	limit.Cur = min(limit.Cur, pages*uint64(os.Getpagesize())+room)
	return syscall.Setrlimit(syscall.RLIMIT_AS, &limit)
}

// startThreads leaves Go enough idle threads. With cgo each new one reserves 72 MiB, which would come out of the code's room.
func startThreads() {
	const threads = 6
	var started sync.WaitGroup
	started.Add(threads)
	for range threads {
		go func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			started.Done()
			started.Wait()
		}()
	}
	started.Wait()
}
