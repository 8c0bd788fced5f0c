package jsonl

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// fieldsOf lists the fields of a valid object as a Walker does, by way of encoding/json.
func fieldsOf(object, prefix string) (fields []string) {
	in := json.NewDecoder(strings.NewReader(object))
	for _, _ = in.Token(); in.More(); {
		key, _ := in.Token()
		var value json.RawMessage
		_ = in.Decode(&value)
		path, kind, text := prefix+key.(string), Scalar, string(value)
		switch value[0] {
		case '{':
			kind, fields = Object, append(fields, fieldsOf(text, path+".")...)
		case '[':
			kind = Array
		case '"':
			kind, _ = String, json.Unmarshal(value, &text)
		case 'n':
			kind, text = Null, ""
		}
		fields = append(fields, fmt.Sprint(path, kind, text))
	}
	return fields
}

func FuzzWalkerAgreesWithEncodingJSON(f *testing.F) {
	for _, line := range []string{
		`{}`, ` { "a" : 1 , "b":{"c":null,"":{}},"d":[1,{"e":[]}],"f":"\u00e9\"\ud83d","g":-1.5e3,"h":true} `,
		`{"a":01}`, `{"a":1,}`, `{"a":[1,]}`, `{"a":"\x"}`, `{"a"}`, `{"a":1}{}`, `[]`, `{"a":"b`, `{"a":` + strings.Repeat("[", 200),
	} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		var got []string
		w := Walker{Visit: func(path []byte, kind Kind, text string) { got = append(got, fmt.Sprint(string(path), kind, text)) }}
		err := w.Walk(line)
		// The walker lets these through on purpose, or leaves them to whoever uses the value.
		isControl := func(r rune) bool { return r < ' ' }
		if errors.Is(err, errTooDeep) || !utf8.ValidString(line) || strings.ContainsFunc(line, isControl) ||
			strings.Contains(line, "NaN") || strings.Contains(line, "Infinity") {
			return
		}
		if valid := json.Valid([]byte(line)) && strings.TrimSpace(line)[0] == '{'; valid != (err == nil) {
			t.Fatalf("got %v for a line whose validity is %t", err, valid)
		}
		if err == nil && !slices.Equal(got, fieldsOf(line, "")) {
			t.Fatalf("got %q, want %q", got, fieldsOf(line, ""))
		}
	})
}
