// Package logs makes every line of the log say which workspace, run and node it is about.
package logs

import (
	"context"
	"io"
	"log/slog"
	"slices"

	"agentforge/shared/secret/leak"
)

// Format is how lines are written.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
)

// New returns a logger that adds the context's fields to each line, and redacts what looks like a secret.
func New(to io.Writer, format Format, level slog.Level) *slog.Logger {
	to, options := leak.Writer{To: to}, &slog.HandlerOptions{Level: level}
	if format == JSON {
		return slog.New(handler{slog.NewJSONHandler(to, options)})
	}
	return slog.New(handler{slog.NewTextHandler(to, options)})
}

type fieldsKey struct{}

func fieldsOf(ctx context.Context) []slog.Attr {
	fields, _ := ctx.Value(fieldsKey{}).([]slog.Attr)
	return fields
}

// With returns a context whose lines have these fields, given as pairs of name and value. An empty value removes its field.
func With(ctx context.Context, pairs ...string) context.Context {
	fields := slices.Clone(fieldsOf(ctx))
	for pair := range slices.Chunk(pairs, 2) {
		if fields = without(fields, pair[0]); pair[1] != "" {
			fields = append(fields, slog.String(pair[0], pair[1]))
		}
	}
	return context.WithValue(ctx, fieldsKey{}, fields)
}

func without(fields []slog.Attr, key string) []slog.Attr {
	return slices.DeleteFunc(fields, func(field slog.Attr) bool { return field.Key == key })
}

type handler struct{ slog.Handler }

// Handle puts the context's fields first. A line's own field of the same name takes the place of one.
func (h handler) Handle(ctx context.Context, record slog.Record) error {
	fields := slices.Clone(fieldsOf(ctx))
	record.Attrs(func(own slog.Attr) bool {
		fields = append(without(fields, own.Key), own)
		return true
	})
	line := slog.NewRecord(record.Time, record.Level, record.Message, record.PC)
	line.AddAttrs(fields...)
	return h.Handler.Handle(ctx, line)
}

func (h handler) WithAttrs(fields []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(fields)}
}

func (h handler) WithGroup(name string) slog.Handler { return handler{h.Handler.WithGroup(name)} }
