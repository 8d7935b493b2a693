package versions

import (
	"context"
	"fmt"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"agentforge/shared/workflow"
	"agentforge/statemachines/compiler"
)

// Loaded is a version that is ready to run. It is shared, and never changes.
type Loaded struct {
	*workflow.Program
	Version *Version

	compileOnce sync.Once
	machine     *compiler.Machine
	compileErr  error
}

// Machine compiles the version, once: a process has only one set of functions.
func (l *Loaded) Machine(functions compiler.Functions) (*compiler.Machine, error) {
	l.compileOnce.Do(func() { l.machine, l.compileErr = compiler.Compile(l.Program, functions) })
	return l.machine, l.compileErr
}

type cache struct {
	once   sync.Once
	loaded *lru.Cache[versionName, *Loaded]
}

type versionName struct {
	workspace, workflow string
	number              int
}

// Load returns a version, parsed once per process.
func (s *Service) Load(ctx context.Context, workspace, name string, number int) (*Loaded, error) {
	const cached = 128
	s.cache.once.Do(func() { s.cache.loaded, _ = lru.New[versionName, *Loaded](cached) }) // fails only for a size below 1
	key := versionName{workspace, name, number}
	if loaded, found := s.cache.loaded.Get(key); found {
		return loaded, nil
	}
	get := s.Get
	if workflow.IsSystem(name) {
		get = s.getSystem
	}
	version, source, err := get(ctx, workspace, name, number)
	if err != nil {
		return nil, err
	}
	program, err := workflow.Load(source)
	if err != nil {
		return nil, fmt.Errorf("version %d of %s cannot be read: %w", number, name, err)
	}
	loaded := &Loaded{Program: program, Version: version}
	s.cache.loaded.Add(key, loaded)
	return loaded, nil
}
