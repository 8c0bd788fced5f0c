package importer

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/rollcall/rollcall/internal/importer/delimited"
)

var (
	errNoSet    = errors.New("this kind of file is one set of users; give --save NAME for a segment, or --event NAME and --day DAY")
	errNotAList = errors.New("--save and --day are for Roaring files and for lists of one id a line; import a table by its time column, with --segment for segments")
)

// oneSet returns the set that --save, or --event and --day, name.
func (o Options) oneSet() (Group, error) {
	switch {
	case o.Day != nil:
		return Group{Kind: EventDay, Name: cmp.Or(o.Event, DefaultEvent), Day: *o.Day}, nil
	case o.Save == "":
		return Group{}, errNoSet
	}
	return Group{Kind: Segment, Name: o.Save}, nil
}

// openList reads one id from each line, below a header if there is one.
func (j job) openList(chunks *delimited.Chunker, head string) (source, error) {
	set, err := j.oneSet()
	if err != nil {
		return nil, j.inFile(err)
	}
	var sample []string
	var top int64 // the first line that is not blank
	isTable := false
	eachLine(head, func(number int64, line string, _ error) bool {
		if sample = append(sample, unquote(line)); len(sample) == 1 {
			top, isTable = number, listSplitter(make([]string, 1))(line) != nil && !isWord(line)
		}
		return len(sample) < sampleRows
	})
	if len(sample) == 0 || isTable || textFormat(head) != Delimited {
		return nil, j.inFile(errNotAList)
	}
	s := &lineSource{job: j, chunks: chunks, newSplitter: listSplitter, schema: &schema{
		file: j.file, format: List, columns: columnSet{header: []string{""}}, time: noColumn, event: noColumn,
		kind: set.Kind, eventName: set.Name, day: set.Day, times: j.times, skipBadRows: j.SkipBadRows,
	}}
	hasHeader, err := listHasHeader(sample, j.User)
	if err != nil {
		return nil, &RowError{File: j.file, Line: top + 1, Value: sample[0], Cause: err.Error()}
	}
	if hasHeader {
		scanner := delimited.NewScanner(head, "")
		for range top + 1 {
			_, _ = scanner.NextLine()
		}
		chunks.Discard(scanner.Offset())
		s.schema.columns.header[0], s.linesAbove = strings.Clone(sample[0]), top+1
	}
	return s, nil
}

// listHasHeader does not guess about a word above ids that are not words.
func listHasHeader(sample []string, given string) (bool, error) {
	switch {
	case given == "1":
		return false, nil
	case given != "" && fold(given) != fold(sample[0]):
		return false, fmt.Errorf("--user %s is not the header; give 1 for a list without one", quote(given))
	case given != "", userRole.isNamedIn(sample[:1], ""), fold(sample[0]) == "id":
		return true, nil
	case isWord(sample[0]) && len(sample) > 1 && !isWord(sample[1]):
		return false, errors.New("this could be a header or an id; give --user with this name if it is a header, and --user 1 if not")
	}
	return false, nil
}

func isWord(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune(" _-", r) })
}

func listSplitter(fields []string) splitter {
	return func(line string) error {
		if fields[0] = unquote(line); fields[0] == line && strings.ContainsAny(line, ",;\t ") {
			return errors.New("the line has more than one field; put an id with a space or a separator in double quotes")
		}
		return nil
	}
}

// unquote reads a line that is one quoted field of CSV, and leaves any other as it is.
func unquote(line string) string {
	if line[0] != '"' {
		return line
	}
	if row := delimited.NewScanner(line, ",").Next(); row.Err == nil && len(row.Fields) == 1 {
		return row.Fields[0]
	}
	return line
}
