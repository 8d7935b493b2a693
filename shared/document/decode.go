package document

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
)

// Decoder fills structs from nodes and reports all that does not fit. Keys
// are the fields' json tags. Further tags:
//
//	required:"FIX"  the key must be there; FIX says what to write
//	enum:"a,b"      the texts allowed, also in a list
//	min, max        bounds of a number
//
// A field of type finding.Position receives the place of its struct.
type Decoder struct {
	finding.Report
	// Files may be nil.
	Files Files
}

// Files reads the files that a document names.
type Files interface {
	Document(name string) (*Node, error)
	// Text also returns what findings call the file.
	Text(name string) (file, text string, err error)
}

// Unmarshaler is a type that decodes itself. It must be Described too.
type Unmarshaler interface {
	UnmarshalNode(d Decoder, key string, node *Node)
}

// Decode fills target, a pointer. Key names the value in messages.
func (d Decoder) Decode(key string, node *Node, target any) {
	d.decode(key, node, reflect.ValueOf(target).Elem(), "")
}

// Expect reports whether node is of the given kind, and adds a finding if not.
func (d Decoder) Expect(key string, node *Node, kind Kind) bool {
	if node.Kind == kind || (kind == String && node.IsScalar()) {
		return true
	}
	found, fix := node.Kind.String(), "make it "+kind.String()
	switch {
	case node.IsScalar():
		found = strconv.Quote(jsonvalue.Shorten(node.Text, 40))
	case kind == String && node.Kind == Map:
		fix += ", and " + quoteTemplates
	}
	d.Error(node.At, "wrong_type", fmt.Sprintf("%s is %s", key, found), fix)
	return false
}

func (d Decoder) decode(key string, node *Node, target reflect.Value, tag reflect.StructTag) {
	switch pointer := target.Addr().Interface().(type) {
	case Unmarshaler:
		pointer.UnmarshalNode(d, key, node)
		return
	case **Node:
		*pointer = node
		return
	case *any:
		*pointer = node.Value()
		return
	case json.Unmarshaler:
		if err := pointer.UnmarshalJSON(node.JSON()); err != nil {
			d.Error(node.At, "invalid_value", fmt.Sprintf("%s: %v", key, err), "correct it")
		}
		return
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		d.decode(key, node, target.Elem(), tag)
	case reflect.Struct:
		d.Fields(key, node, target.Addr().Interface())
	case reflect.Slice:
		d.decodeList(key, node, target, tag)
	case reflect.Map:
		d.decodeMap(key, node, target, tag)
	case reflect.String:
		d.decodeText(key, node, target, tag)
	case reflect.Bool:
		if d.Expect(key, node, Bool) {
			target.SetBool(node.Literal == "true")
		}
	default:
		d.decodeNumber(key, node, target, tag)
	}
}

func (d Decoder) decodeList(key string, node *Node, target reflect.Value, tag reflect.StructTag) {
	if !d.Expect(key, node, List) {
		return
	}
	target.Set(reflect.MakeSlice(target.Type(), len(node.Items), len(node.Items)))
	for i, item := range node.Items {
		d.decode("an item of "+key, item, target.Index(i), tag)
	}
}

func (d Decoder) decodeMap(key string, node *Node, target reflect.Value, tag reflect.StructTag) {
	if !d.Expect(key, node, Map) {
		return
	}
	target.Set(reflect.MakeMap(target.Type()))
	for _, field := range node.Fields {
		value := reflect.New(target.Type().Elem()).Elem()
		d.decode(field.Key, field.Value, value, tag)
		target.SetMapIndex(reflect.ValueOf(field.Key), value)
	}
}

func (d Decoder) decodeText(key string, node *Node, target reflect.Value, tag reflect.StructTag) {
	if !d.Expect(key, node, String) {
		return
	}
	if enum, limited := tag.Lookup("enum"); limited {
		if allowed := strings.Split(enum, ","); !slices.Contains(allowed, node.Text) {
			d.Error(node.At, "invalid_value", fmt.Sprintf("%s cannot be %q", key, node.Text), finding.Suggest(node.Text, allowed))
			return
		}
	}
	target.SetString(node.Text)
}

func (d Decoder) decodeNumber(key string, node *Node, target reflect.Value, tag reflect.StructTag) {
	if !d.Expect(key, node, Number) {
		return
	}
	number, _ := strconv.ParseFloat(node.Literal, 64) // out of range gives an infinity, refused below
	low, high := bounds(tag)
	lowest, _ := strconv.ParseFloat(low, 64)
	highest, _ := strconv.ParseFloat(high, 64)
	problem := fmt.Sprintf("%s cannot be %s", key, node.Text)
	switch {
	case number < lowest || number > highest:
		d.Error(node.At, "invalid_value", problem, fmt.Sprintf("use a number from %s to %s", low, high))
	case target.CanFloat():
		target.SetFloat(number)
	case number != math.Trunc(number):
		d.Error(node.At, "invalid_value", problem, "use a whole number")
	default:
		target.SetInt(int64(number))
	}
}

func bounds(tag reflect.StructTag) (low, high string) {
	return cmp.Or(tag.Get("min"), "0"), cmp.Or(tag.Get("max"), "1000000000")
}
