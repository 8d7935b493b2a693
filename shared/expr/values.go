package expr

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"agentforge/shared/jsonvalue"
)

// adapter shows JSON values to CEL without copying them.
type adapter struct{}

func (a adapter) NativeToValue(value any) ref.Val {
	switch value := value.(type) {
	case json.Number:
		return fromNumber(string(value))
	case []any:
		return types.NewDynamicList(a, value)
	case map[string]any:
		return types.NewStringInterfaceMap(a, value)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

func fromNumber(text string) ref.Val {
	if number, err := strconv.ParseInt(text, 10, 64); err == nil {
		return types.Int(number)
	}
	if number, err := strconv.ParseUint(text, 10, 64); err == nil {
		return types.Uint(number)
	}
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || !strings.ContainsAny(text, ".eE"):
		return types.NewErr("the number %s can be passed on, but is too large to compute with", jsonvalue.Shorten(text, 40))
	case isWhole(number):
		return types.Int(number)
	}
	return types.Double(number)
}

func toJSONValue(value ref.Val) (any, error) {
	switch value := value.(type) {
	case *types.Err:
		return nil, value
	case types.Null:
		return nil, nil
	case types.Bool:
		return bool(value), nil
	case types.String:
		return string(value), nil
	case types.Int, types.Uint, types.Double:
		digits, err := json.Marshal(value.Value())
		if err != nil {
			return nil, errors.New("the result is not a finite number")
		}
		return json.Number(digits), nil
	case types.Timestamp, types.Duration:
		return toJSONValue(value.ConvertToType(types.StringType))
	case *types.Optional:
		if !value.HasValue() {
			return nil, nil
		}
		return toJSONValue(value.GetValue())
	case traits.Mapper:
		return toJSONObject(value)
	case traits.Lister:
		return toJSONList(value)
	}
	return nil, fmt.Errorf("a value of type %s has no JSON form", value.Type().TypeName())
}

func toJSONList(list traits.Lister) (any, error) {
	items := []any{}
	for next := list.Iterator(); next.HasNext() == types.True; {
		item, err := toJSONValue(next.Next())
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func toJSONObject(mapper traits.Mapper) (any, error) {
	if untouched, ok := mapper.Value().(map[string]any); ok {
		return untouched, nil
	}
	fields := map[string]any{}
	for keys := mapper.Iterator(); keys.HasNext() == types.True; {
		key := keys.Next()
		field, err := toJSONValue(mapper.Get(key))
		if err != nil {
			return nil, err
		}
		fields[fmt.Sprint(key.Value())] = field
	}
	return fields, nil
}
