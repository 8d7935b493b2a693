package library

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"
)

// formatSpec is the common part of Python's: fill, align, sign, zero, width, comma, precision and type.
var formatSpec = regexp.MustCompile(`^(?:(.)?([<>^]))?(\+)?(0)?(\d{0,6})(,)?(?:\.(\d{1,3}))?([sdxXbfe%])?$`)

// format is Python's format(value, spec).
func format(_ *starlark.Thread, unpack unpacker) (starlark.Value, error) {
	var value starlark.Value
	var spec string
	if err := unpack("value", &value, "spec", &spec); err != nil {
		return nil, err
	}
	if spec == "" {
		return starlark.String(plainText(value)), nil
	}
	parts := formatSpec.FindStringSubmatch(spec)
	if parts == nil {
		return nil, fmt.Errorf("the format %q is not supported", spec)
	}
	fill, align, plus, zero, comma := parts[1], parts[2], parts[3], parts[4], parts[6]
	width, _ := strconv.Atoi(parts[5]) // none is 0
	text, ok := typedText(value, parts[7], parts[8])
	if !ok {
		return nil, fmt.Errorf("the format %q does not suit a value of type %s", spec, value.Type())
	}
	if _, isNumber := starlark.AsFloat(value); isNumber {
		digits, negative := strings.CutPrefix(text, "-")
		if negative {
			plus = "-"
		}
		if comma != "" {
			digits = groupThousands(digits)
		}
		if zero != "" && align == "" {
			digits = pad(digits, "0", ">", width-len(plus))
		}
		text, align = plus+digits, cmp.Or(align, ">")
	}
	return starlark.String(pad(text, cmp.Or(fill, zero, " "), align, width)), nil
}

func typedText(value starlark.Value, precision, verb string) (string, bool) {
	digits, _ := strconv.Atoi(cmp.Or(precision, "6")) // formatSpec lets only digits through
	number, isNumber := starlark.AsFloat(value)
	switch verb {
	case "f", "e":
		return strconv.FormatFloat(number, verb[0], digits, 64), isNumber
	case "%":
		return strconv.FormatFloat(number*100, 'f', digits, 64) + "%", isNumber
	case "d", "x", "X", "b":
		if integer, ok := value.(starlark.Int); ok {
			return fmt.Sprintf("%"+verb, integer.BigInt()), true
		}
		return "", false
	}
	if precision != "" {
		return fmt.Sprintf("%.*s", digits, plainText(value)), !isNumber
	}
	return plainText(value), true
}

// plainText is Python's str.
func plainText(value starlark.Value) string {
	switch value := value.(type) {
	case starlark.String:
		return string(value)
	case starlark.Float:
		// Starlark writes an exponent from a million on.
		if size := math.Abs(float64(value)); size >= 1e6 && size < 1e16 {
			whole, fraction, _ := strings.Cut(strconv.FormatFloat(float64(value), 'f', -1, 64), ".")
			return whole + "." + cmp.Or(fraction, "0")
		}
	}
	return value.String()
}

func groupThousands(number string) string {
	for i := len(number) - len(strings.TrimLeft(number, "0123456789")) - 3; i > 0; i -= 3 {
		number = number[:i] + "," + number[i:]
	}
	return number
}

func pad(text, fill, align string, width int) string {
	missing := max(width-utf8.RuneCountInString(text), 0)
	before := map[string]int{">": missing, "^": missing / 2}[align]
	return strings.Repeat(fill, before) + text + strings.Repeat(fill, missing-before)
}
