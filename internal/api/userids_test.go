package api

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzUserIDs compares the quick decoder with encoding/json.
func FuzzUserIDs(f *testing.F) {
	for _, seed := range []string{
		`[]`, " [ 1 ,\n\"a\" ] ", `[0,18446744073709551616123]`, `["007","a,b]","\"\\","登录","\u767b\ud83d\ude00","\ufffd"]`,
		`[1.0]`, `[1e3]`, `[-1]`, `[null]`, `[true]`, `[[1]]`, `[{}]`, `"1"`, `null`, `["\ud800"]`, `[1,`,
	} {
		f.Add([]byte(seed))
	}
	whole := regexp.MustCompile(`^\d+$`)
	f.Fuzz(func(t *testing.T, data []byte) {
		var got UserIDs
		err := json.Unmarshal(data, &got)
		var values []any
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		valid := json.Valid(data) && decoder.Decode(&values) == nil && values != nil
		var want []string
		for _, value := range values {
			if text, ok := value.(string); ok {
				want = append(want, text)
			} else if number, ok := value.(json.Number); ok && whole.MatchString(number.String()) {
				want = append(want, number.String())
			} else {
				valid = false
			}
		}
		mayBeHalfPair := strings.ContainsRune(strings.Join(want, ""), utf8.RuneError) && bytes.Contains(bytes.ToLower(data), []byte(`\ud`))
		if !utf8.Valid(data) || mayBeHalfPair && err != nil {
			return
		}
		if valid != (err == nil) || valid && !slices.Equal(got, want) {
			t.Errorf("%s: got %q (%v), want %q (valid: %v)", data, got, err, want, valid)
		}
	})
}
