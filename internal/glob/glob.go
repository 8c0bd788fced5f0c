// Package glob matches key names against patterns as Redis does: * and ?,
// classes such as [a-c] and [^x], and \ before a literal byte. It works on
// bytes, and every pattern is valid.
package glob

import "fmt"

// MaxPatternBytes limits a pattern from a client, since others wait while it is tried on key after key.
const MaxPatternBytes = 1024

// Check refuses a pattern that is too long.
func Check(pattern string) error {
	if len(pattern) > MaxPatternBytes {
		return fmt.Errorf("the pattern is %d bytes long, and the limit is %d", len(pattern), MaxPatternBytes)
	}
	return nil
}

// Match reports whether the whole name matches. It takes time proportional to
// the product of the lengths at worst.
func Match(pattern, name string) bool {
	// On a mismatch only the last * needs to take one more byte.
	var afterStar, starEnd string
	for starred := false; name != ""; {
		if pattern != "" && pattern[0] == '*' {
			pattern = pattern[1:]
			starred, afterStar, starEnd = true, pattern, name
			continue
		}
		if rest, ok := matchByte(pattern, name[0]); ok {
			pattern, name = rest, name[1:]
			continue
		}
		if !starred {
			return false
		}
		starEnd = starEnd[1:]
		pattern, name = afterStar, starEnd
	}
	for pattern != "" && pattern[0] == '*' {
		pattern = pattern[1:]
	}
	return pattern == ""
}

// matchByte tests c against the pattern's first item, and returns what follows that.
func matchByte(pattern string, c byte) (rest string, ok bool) {
	switch {
	case pattern == "":
		return "", false
	case pattern[0] == '?':
		return pattern[1:], true
	case pattern[0] == '[':
		return matchClass(pattern[1:], c)
	case pattern[0] == '\\' && len(pattern) > 1:
		return pattern[2:], pattern[1] == c
	}
	return pattern[1:], pattern[0] == c
}

// matchClass takes the pattern after a [. A class that is not closed runs to the end.
func matchClass(class string, c byte) (rest string, ok bool) {
	negated := class != "" && class[0] == '^'
	if negated {
		class = class[1:]
	}
	for class != "" {
		switch {
		case class[0] == '\\' && len(class) > 1:
			ok, class = ok || class[1] == c, class[2:]
		case class[0] == ']':
			return class[1:], ok != negated
		case len(class) > 2 && class[1] == '-':
			ok, class = ok || (min(class[0], class[2]) <= c && c <= max(class[0], class[2])), class[3:]
		default:
			ok, class = ok || class[0] == c, class[1:]
		}
	}
	return "", ok != negated
}

// Prefix returns the bytes that every matching name begins with.
func Prefix(pattern string) string {
	var prefix []byte
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '*' || c == '?' || c == '[':
			return string(prefix)
		case c == '\\' && i+1 < len(pattern):
			i++
		}
		prefix = append(prefix, pattern[i])
	}
	return string(prefix)
}
