package workflow

import (
	"path"
	"slices"

	"agentforge/shared/document"
	"agentforge/shared/nodes"
)

// middlewareFile returns the name of the file that a definition has as its middleware without saying so, or "".
func (f files) middlewareFile(root *document.Node) string {
	name := root.Get("name")
	if root.Get("middleware") != nil || name == nil || !NamePattern.MatchString(name.Text) {
		return ""
	}
	file := "middleware/" + name.Text + ".py"
	if _, _, err := f.open(file); err != nil {
		return ""
	}
	return file
}

// findMiddleware reads that file, if there is one.
func (f files) findMiddleware(d document.Decoder, root *document.Node, into *nodes.Middleware) {
	if file := f.middlewareFile(root); file != "" {
		d.Decode("middleware", textAt(root.At, file), into)
	}
}

// agentHasMiddleware reports whether a workflow's name leads to the middleware of one of its agents, which must not run twice.
func (f files) agentHasMiddleware(root *document.Node, parsed []*Node) bool {
	file := path.Join(f.root, f.dir, f.middlewareFile(root))
	return slices.ContainsFunc(parsed, func(node *Node) bool {
		acting := nodes.ActingOf(node.Spec)
		return acting != nil && acting.Middleware.Function != nil && acting.Middleware.Function.File == file
	})
}
