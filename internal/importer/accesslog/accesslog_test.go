package accesslog

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// escaped writes a header as Apache does.
func escaped(header string) string {
	var out strings.Builder
	for _, c := range []byte(header) {
		switch {
		case c == '"' || c == '\\':
			out.Write([]byte{'\\', c})
		case c < ' ' || c > '~':
			fmt.Fprintf(&out, `\x%02x`, c)
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// A visitor chooses much of a line, and none of that may move the client, the time or the status.
func FuzzVisitorCannotShiftFields(f *testing.F) {
	f.Add("Ann Lee", "/a?b=1", "https://example.com/", `Agent "x" [y]\`, false)
	f.Add("-", `/" 404 0 "`, `" "`, `" "198.51.100.1`, true)
	f.Add("x [01/Jan/1999:00:00:00 +0000]", "/ [", "] ", "-", false)
	f.Add("a, b - c", "/", "", "", true)
	f.Fuzz(func(t *testing.T, login, target, referer, agent string, withHost bool) {
		const when = "02/Jan/2020:23:30:00 -0100"
		if strings.Trim(login, " ") == "" {
			login = "-"
		}
		line := fmt.Sprintf(`192.0.2.1 - %s [%s] "GET %s HTTP/1.1" 200 5 "%s" "%s" "203.0.113.9, 10.0.0.1"`,
			escaped(login), when, escaped(target), escaped(referer), escaped(agent))
		if withHost {
			line = "example.com:443 " + line
		}
		fields := make([]string, len(Names))
		hasForwarded, err := Split(line, fields)
		got := []string{fields[Client], fields[Time], fields[Status], fields[ForwardedFor]}
		if err != nil || !hasForwarded || !slices.Equal(got, []string{"192.0.2.1", when, "200", "203.0.113.9"}) {
			t.Fatalf("%s\ngives %q, %v", line, fields, err)
		}
		if path := fields[Path]; !strings.HasPrefix(escaped(target), path) || strings.ContainsAny(path, "?#") {
			t.Fatalf("%s\nhas the path %q", line, path)
		}
	})
}

func FuzzFieldsComeFromTheLine(f *testing.F) {
	f.Add(`::1 - - [02/Jan/2020:23:30:00 -0100] "\x16\x03 \x01" 400 0 "-" "a\`)
	f.Add(`, , , [] "" -`)
	f.Fuzz(func(t *testing.T, line string) {
		fields := make([]string, len(Names))
		if _, err := Split(line, fields); err != nil {
			return
		}
		for i, field := range fields {
			if field == "-" || !strings.Contains(line, field) {
				t.Fatalf("%s is %q", Names[i], field)
			}
		}
	})
}
