// Package pins keeps what tool servers have said of their tools, for each version of a workflow.
// Saving a version asks no server, so a tool is pinned by its first use. A pin never changes.
package pins

import (
	"context"
	"slices"
	"strconv"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"agentforge/shared/nodes"
	"agentforge/shared/store"
	"agentforge/shared/tools/toolport"
)

// Pinned is a version's pins of one server. It is shared, and never changed: a further pin makes a new one.
type Pinned struct {
	Server string          `json:"server"`
	Tools  []toolport.Tool `json:"tools"`
	All    bool            `json:"all" doc:"The version has used SERVER.*, so it will have no other tool of this server."`
}

// Settles reports whether the pins say all that there is to say of a tool, or of nodes.AllTools.
func (p *Pinned) Settles(tool string) bool { return p.All || p.Has(tool) }

// Has reports whether the tool is pinned.
func (p *Pinned) Has(tool string) bool {
	return slices.ContainsFunc(p.Tools, func(pinned toolport.Tool) bool { return pinned.Name == tool })
}

// with adds those of a server's tools that are wanted, and not settled.
func (p *Pinned) with(offered []toolport.Tool, wanted []string) *Pinned {
	all := slices.Contains(wanted, nodes.AllTools)
	grown := &Pinned{p.Server, append([]toolport.Tool{}, p.Tools...), p.All || all}
	for _, tool := range offered {
		if !p.All && !grown.Has(tool.Name) && (all || slices.Contains(wanted, tool.Name)) {
			grown.Tools = append(grown.Tools, tool)
		}
	}
	return grown
}

// record is a Pinned in the table. A server's schemas may be too large for an item.
type record struct {
	Pinned store.Value `json:"pinned"`
}

// Cache holds what a process has seen of the pins. Its zero value is ready.
type Cache struct {
	once sync.Once
	seen *lru.Cache[store.Key, *Pinned]
}

func (c *Cache) entries() *lru.Cache[store.Key, *Pinned] {
	const cached = 256
	c.once.Do(func() { c.seen, _ = lru.New[store.Key, *Pinned](cached) }) // fails only for a size below 1
	return c.seen
}

// Version is the pins of one version.
type Version struct {
	Table               store.Table
	Blobs               store.Blobs
	Workspace, Workflow string
	Number              int
	// Cache is needed by Get and Add.
	Cache *Cache
}

// The pins lie apart from their version, which the functions that write them may only read.
func (v Version) key(server string) store.Key {
	return store.Key{Partition: store.Partition(v.Workspace, "pins", v.Workflow+"@"+strconv.Itoa(v.Number)), Sort: server}
}

// Get returns a server's pins. It asks the store only if the process has seen none that settle the wanted tools.
func (v Version) Get(ctx context.Context, server string, wanted ...string) (pinned *Pinned, settled bool, err error) {
	settles := func(p *Pinned) bool {
		return !slices.ContainsFunc(wanted, func(tool string) bool { return !p.Settles(tool) })
	}
	if seen, found := v.Cache.entries().Get(v.key(server)); found && settles(seen) {
		return seen, true, nil
	}
	if pinned, err = v.read(ctx, store.NewSession(v.Table), server); err != nil {
		return nil, false, err
	}
	v.Cache.entries().Add(v.key(server), pinned)
	return pinned, settles(pinned), nil
}

// Add pins the wanted tools as a server offers them, and returns its pins. Of two that pin one tool, the first wins.
func (v Version) Add(ctx context.Context, server string, offered []toolport.Tool, wanted ...string) (pinned *Pinned, _ error) {
	session := store.NewSession(v.Table)
	err := session.Update(ctx, func(tx *store.Tx) error {
		before, err := v.read(ctx, session, server)
		if err != nil {
			return err
		}
		if pinned = before.with(offered, wanted); len(pinned.Tools) == len(before.Tools) && pinned.All == before.All {
			return nil
		}
		value, err := store.PutValue(ctx, v.Blobs, v.Workspace+"/pins/"+v.Workflow, pinned)
		tx.Put(v.key(server), record{value})
		return err
	})
	if err != nil {
		return nil, err
	}
	v.Cache.entries().Add(v.key(server), pinned)
	return pinned, nil
}

// List returns all of the version's pins, by server.
func (v Version) List(ctx context.Context) ([]*Pinned, error) {
	records, _, err := store.List[record](ctx, v.Table, store.Query{Partition: v.key("").Partition})
	all := make([]*Pinned, len(records))
	for i, each := range records {
		if err := each.Pinned.Decode(ctx, v.Blobs, &all[i]); err != nil {
			return nil, err
		}
	}
	return all, err
}

func (v Version) read(ctx context.Context, session *store.Session, server string) (*Pinned, error) {
	pinned := &Pinned{Server: server}
	stored, err := store.Read[record](ctx, session, v.key(server))
	if stored != nil {
		err = stored.Pinned.Decode(ctx, v.Blobs, pinned)
	}
	return pinned, err
}
