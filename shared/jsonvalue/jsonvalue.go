// Package jsonvalue reads and writes the values that flow through a run: nil,
// bool, json.Number, string, []any and map[string]any. Numbers keep their
// digits, so an integer above 2^53 arrives as it was sent.
package jsonvalue

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// Decode reads exactly one JSON value.
func Decode(data []byte) (any, error) {
	var value any
	err := DecodeInto(data, &value)
	return value, err
}

// DecodeInto is json.Unmarshal with exact numbers.
func DecodeInto(data []byte, target any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(target); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("more text follows the JSON value")
	}
	return nil
}

// Encode is json.Marshal without HTML escaping, which people and models read badly.
func Encode(value any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), nil
}

// Text is a value as it reads inside a text: a string as it is, the rest as JSON.
func Text(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	data, err := Encode(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return string(data)
}

// Indented is a value as JSON for people.
func Indented(value any) string {
	data, err := Encode(value)
	var out bytes.Buffer
	if err != nil || json.Indent(&out, data, "", "  ") != nil {
		return fmt.Sprint(value)
	}
	return out.String()
}

// Quote is a text as JSON.
func Quote(text string) string {
	data, _ := Encode(text) // a string always encodes
	return string(data)
}

// Hash identifies a value, whatever the order of its keys.
func Hash(value any) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(Text(value)))) }

// MapStrings returns a copy of value with every string and key passed through change.
func MapStrings(value any, change func(string) string) any {
	switch value := value.(type) {
	case string:
		return change(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = MapStrings(item, change)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[change(key)] = MapStrings(field, change)
		}
		return fields
	}
	return value
}

// Shorten cuts text to at most limit characters, marking the cut.
func Shorten(text string, limit int) string {
	count := 0
	for offset := range text {
		if count++; count > limit {
			return text[:offset] + "…"
		}
	}
	return text
}
