package telemetry

import (
	"encoding/json"
	"strings"

	common "go.opentelemetry.io/proto/otlp/common/v1"

	"agentforge/shared/jsonvalue"
)

// attributes are those of a span, an event or a resource.
type attributes []*common.KeyValue

// set leaves out an empty text. What OTLP has no scalar for goes as JSON.
func (a *attributes) set(key string, value any) {
	if value != nil && value != "" {
		*a = append(*a, &common.KeyValue{Key: valid(key), Value: anyValue(value)})
	}
}

// flag sets an attribute only if it is true.
func (a *attributes) flag(key string, is bool) {
	if is {
		a.set(key, true)
	}
}

func anyValue(value any) *common.AnyValue {
	switch value := value.(type) {
	case string:
		return &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: valid(value)}}
	case bool:
		return &common.AnyValue{Value: &common.AnyValue_BoolValue{BoolValue: value}}
	case int:
		return anyValue(int64(value))
	case int64:
		return &common.AnyValue{Value: &common.AnyValue_IntValue{IntValue: value}}
	case float64:
		return &common.AnyValue{Value: &common.AnyValue_DoubleValue{DoubleValue: value}}
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return anyValue(whole)
		}
		fraction, _ := value.Float64() // one out of range is an infinity
		return anyValue(fraction)
	case []string:
		list := &common.ArrayValue{}
		for _, item := range value {
			list.Values = append(list.Values, anyValue(item))
		}
		return &common.AnyValue{Value: &common.AnyValue_ArrayValue{ArrayValue: list}}
	}
	return anyValue(jsonvalue.Text(value))
}

// valid keeps one bad byte from making a whole batch impossible to encode.
func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
