package document

import (
	"cmp"
	"math/big"
	"regexp"
	"strings"

	"agentforge/shared/finding"
)

var (
	decimalNumber = regexp.MustCompile(`^([-+]?)(?:([0-9]+)(?:\.([0-9]*))?|\.([0-9]+))([eE][-+]?[0-9]+)?$`)
	prefixedInt   = regexp.MustCompile(`^0(?:x[0-9a-fA-F]{1,64}|o[0-7]{1,64})$`)
)

// plainScalar applies YAML 1.2's core schema. The library's own reading is
// partly 1.1 (010 is eight, 1e3 is text) and bounds integers at 64 bits.
// .inf and .nan stay text, since JSON has no such numbers.
func plainScalar(text string, at finding.Position) *Node {
	node := &Node{Kind: String, At: at, Text: text}
	switch text {
	case "", "~", "null", "Null", "NULL":
		node.Kind = Null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		node.Kind, node.Literal = Bool, strings.ToLower(text)
	default:
		if literal, ok := numberLiteral(text); ok {
			node.Kind, node.Literal = Number, literal
		}
	}
	return node
}

func numberLiteral(text string) (string, bool) {
	if prefixedInt.MatchString(text) {
		number, ok := new(big.Int).SetString(text, 0)
		return number.String(), ok
	}
	parts := decimalNumber.FindStringSubmatch(text)
	if parts == nil {
		return "", false
	}
	sign, whole, fraction, exponent := parts[1], parts[2], parts[3]+parts[4], parts[5]
	literal := strings.TrimPrefix(sign, "+") + cmp.Or(strings.TrimLeft(whole, "0"), "0")
	if fraction != "" {
		literal += "." + fraction
	}
	return literal + exponent, true
}
