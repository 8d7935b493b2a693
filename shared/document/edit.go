package document

import (
	"bytes"
	"slices"
)

// Clone returns a copy that shares nothing, not even what aliases did. The node may be nil.
func (n *Node) Clone() *Node {
	if n == nil {
		return nil
	}
	clone := *n
	clone.Items, clone.Fields = slices.Clone(n.Items), slices.Clone(n.Fields)
	for i, item := range n.Items {
		clone.Items[i] = item.Clone()
	}
	for i, field := range n.Fields {
		clone.Fields[i].Value = field.Value.Clone()
	}
	return &clone
}

// Equal reports whether two nodes say the same, in the same order. Either may be nil.
func (n *Node) Equal(other *Node) bool {
	if n == nil || other == nil {
		return n == other
	}
	return bytes.Equal(n.JSON(), other.JSON())
}

// Set gives a key of a mapping a value. A new key comes last.
func (n *Node) Set(key string, value *Node) {
	if i := slices.IndexFunc(n.Fields, func(field Field) bool { return field.Key == key }); i >= 0 {
		n.Fields[i].Value = value
	} else {
		n.Fields = append(n.Fields, Field{Key: key, Value: value})
	}
}

// Delete removes a key of a mapping.
func (n *Node) Delete(key string) {
	n.Fields = slices.DeleteFunc(n.Fields, func(field Field) bool { return field.Key == key })
}
