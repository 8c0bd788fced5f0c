package cli

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// outputTo follows https://no-color.org.
func outputTo(f *os.File) output {
	const usualWidth = 80
	if !isTerminal(f) {
		return output{w: f}
	}
	width, _, err := term.GetSize(int(f.Fd()))
	if err != nil || width < 1 {
		width = usualWidth
	}
	return output{w: f, terminal: true, width: width, colour: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// say writes a message of one or more lines to standard error.
func say(message string) {
	for line := range strings.SplitSeq(message, "\n") {
		fmt.Fprintln(os.Stderr, printable(strings.ReplaceAll(line, "\t", "  ")))
	}
}

// printable spells out whatever a terminal would obey rather than show.
func printable(text string) string {
	if !strings.ContainsFunc(text, isHidden) {
		return text
	}
	var shown strings.Builder
	for _, r := range text {
		if isHidden(r) {
			shown.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// isHidden covers stray bytes too, since some terminals take 0x9b for an escape.
func isHidden(r rune) bool {
	return r == utf8.RuneError || !unicode.IsGraphic(r) && !unicode.Is(unicode.Join_Control, r)
}

// shellJoin writes arguments as a POSIX shell reads them.
func shellJoin(args []string) string {
	bare := regexp.MustCompile(`^[\w./:-]+$`)
	words := make([]string, len(args))
	for i, arg := range args {
		if words[i] = arg; !bare.MatchString(arg) {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
