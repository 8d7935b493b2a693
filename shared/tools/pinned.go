package tools

import (
	"bytes"
	"context"
	"slices"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/pins"
	"agentforge/shared/tools/toolport"
)

const saveAnew = "save a new version of the workflow, to use the server's tools as they are now"

// pinned returns the version's pins of a server. It connects only if some of the wanted tools are yet to be pinned.
func (b Box) pinned(ctx context.Context, server string, wanted []string) (*pins.Pinned, error) {
	pinned, settled, err := b.Step.Pins().Get(ctx, server, wanted...)
	// A server that is no longer registered is refused below.
	if err != nil || (settled && b.Step.Config.HasServer(server)) {
		return pinned, err
	}
	connection, err := b.connect(ctx, server)
	if err != nil {
		return nil, err
	}
	offered, err := connection.Tools(ctx)
	if err != nil {
		return nil, err
	}
	// A list that lacks a tool is not pinned, so that mending the server is enough.
	for _, name := range wanted {
		if _, err := choose(offered, nodes.ToolRef{Server: server, Name: name}); err != nil && !pinned.Settles(name) {
			return nil, err
		}
	}
	return b.pin(ctx, server, offered, wanted...)
}

// pin stores no secret that a server has put into a description.
func (b Box) pin(ctx context.Context, server string, offered []toolport.Tool, wanted ...string) (*pins.Pinned, error) {
	redacted, err := b.Step.Secrets.RedactValue(offered)
	if err != nil {
		return nil, err
	}
	var clean []toolport.Tool
	if err := jsonvalue.DecodeInto([]byte(jsonvalue.Text(redacted)), &clean); err != nil {
		return nil, err
	}
	return b.Step.Pins().Add(ctx, server, clean, wanted...)
}

// choosePinned is choose among the pins. A pin does not keep a tool that an admin has since withdrawn.
func (b Box) choosePinned(pinned *pins.Pinned, ref nodes.ToolRef) ([]toolport.Tool, error) {
	declared := b.Step.Config.DeclaredTools(ref.Server)
	isAllowed := func(name string) bool { return declared == nil || slices.Contains(declared, name) }
	if ref.Name != nodes.AllTools && !pinned.Has(ref.Name) && isAllowed(ref.Name) {
		return nil, fault.New(fault.Fatal, "tool_not_found", "the server %s had no tool %q when this version first used it; check the name, and %s",
			ref.Server, ref.Name, saveAnew)
	}
	return choose(slices.DeleteFunc(slices.Clone(pinned.Tools), func(tool toolport.Tool) bool { return !isAllowed(tool.Name) }), ref)
}

// checkArguments holds a call to the pinned schema, and to the server's. Asking the server each
// time also proves the session alive, so one that restarted is noticed before a write, not during it.
func (b Box) checkArguments(ctx context.Context, connection toolport.Session, ref nodes.ToolRef, arguments map[string]any) error {
	offered, err := connection.Tools(ctx)
	if err != nil {
		return err
	}
	live, refusal := choose(offered, ref)
	if refusal == nil {
		refusal = Definition{ref.Server, live[0]}.Require(arguments)
	}
	pinned, settled, err := b.Step.Pins().Get(ctx, ref.Server, ref.Name)
	if err == nil && !settled {
		if refusal != nil {
			return refusal
		}
		pinned, err = b.pin(ctx, ref.Server, offered, ref.Name)
	}
	if err != nil {
		return err
	}
	was, err := b.choosePinned(pinned, ref)
	switch {
	case err != nil:
		return err
	case live == nil:
		return changed(ref, "the server no longer has it")
	case bytes.Equal(was[0].Schema, live[0].Schema):
		return refusal
	}
	switch misfit := (Definition{ref.Server, was[0]}).Require(arguments); {
	case misfit != nil && refusal == nil:
		return fault.New(fault.Validation, toolport.InvalidArguments, "%v. The server has changed that schema since this version pinned it; %s", misfit, saveAnew)
	case misfit == nil && refusal != nil:
		return changed(ref, refusal.Error())
	default:
		return misfit
	}
}

// changed is not for a model to mend, since it keeps being told the old schema.
func changed(ref nodes.ToolRef, how string) error {
	return fault.New(fault.Fatal, "tool_changed", "%s has changed since this version pinned it (%s); %s", ref, jsonvalue.Shorten(how, 1000), saveAnew)
}
