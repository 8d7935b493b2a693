// Package mcpclient talks to MCP servers, over stdio, streamable HTTP and SSE.
package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"agentforge/shared/tools/outbound"
)

// Server is how to reach a server, with its secrets filled in. It has a Command or a URL.
type Server struct {
	// Workspace keeps two workspaces from sharing a process, even for equal settings.
	Workspace, Name string

	Command, Dir string
	Args         []string
	Env          map[string]string

	URL     string
	Headers map[string]string
	Token   *outbound.Token // nil without OAuth2
	SSE     bool
}

// startLimit allows for a server that is downloaded when it is first started.
const startLimit = 5 * time.Minute

// Pool keeps one connection per server, for as long as the process lives.
type Pool struct {
	lifetime context.Context
	end      context.CancelFunc
	closing  sync.WaitGroup

	mutex sync.Mutex
	dials map[string]*dial
}

type dial struct {
	done       chan struct{}
	connection *Connection
	err        error
}

// NewPool returns an empty pool.
func NewPool() *Pool {
	lifetime, end := context.WithCancel(context.Background())
	return &Pool{lifetime: lifetime, end: end, dials: map[string]*dial{}}
}

// Connect returns a live connection. If ctx ends first, the server goes on starting, for the next attempt.
func (p *Pool) Connect(ctx context.Context, server Server) (*Connection, error) {
	key, err := json.Marshal(server)
	if err != nil {
		return nil, err
	}
	p.mutex.Lock()
	if p.lifetime.Err() != nil {
		p.mutex.Unlock()
		return nil, errors.New("the process is shutting down")
	}
	current := p.dials[string(key)]
	if current == nil || current.spent() {
		current = &dial{done: make(chan struct{})}
		p.dials[string(key)] = current
		p.closing.Go(func() { p.keep(current, server) })
	}
	p.mutex.Unlock()
	select {
	case <-current.done:
		return current.connection, current.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (d *dial) spent() bool {
	select {
	case <-d.done:
		return d.err != nil || d.connection.alive.Err() != nil
	default:
		return false
	}
}

// keep connects, and closes the connection when it breaks or the pool ends.
func (p *Pool) keep(d *dial, server Server) {
	d.connection, d.err = connect(p.lifetime, server)
	close(d.done)
	if d.err == nil {
		<-d.connection.alive.Done()
		d.connection.close()
	}
}

// Close ends every connection, and the processes behind them.
func (p *Pool) Close() {
	p.mutex.Lock()
	p.end()
	p.mutex.Unlock()
	p.closing.Wait()
}
