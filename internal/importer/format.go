package importer

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/rollcall/rollcall/internal/importer/delimited"
	"github.com/rollcall/rollcall/internal/importer/timestamp"
	"github.com/rollcall/rollcall/internal/parquet"
)

// A Format is a kind of file.
type Format string

// The formats. Delimited covers every separator.
const (
	Delimited Format = "csv"
	JSONLines Format = "jsonl"
	Parquet   Format = "parquet"
	AccessLog Format = "log"
	Roaring   Format = "roaring"
	List      Format = "list" // one id a line
)

// Formats lists the formats.
var Formats = []Format{Delimited, JSONLines, Parquet, AccessLog, Roaring, List}

// A job is the reading of one file.
type job struct {
	Options
	file   string
	times  *timestamp.Parser
	memory int64
}

// inFile makes an error name the file.
func (j job) inFile(err error) error { return fmt.Errorf("%s: %w", j.file, err) }

// binaryFormat recognizes a file that is not text by its first bytes.
func binaryFormat(head string) Format {
	// A page or the footer follows Parquet's magic, and both begin with this control character.
	if strings.HasPrefix(head, parquet.Magic+"\x15") || strings.HasPrefix(head, "PARE") && strings.Contains(head, "\x00") {
		return Parquet
	}
	if isRoaring(head) {
		return Roaring
	}
	return ""
}

// foreignFormats say what to do with files that people have, but that cannot be read as they are.
var foreignFormats = []struct{ magic, advice string }{
	{"PK\x03\x04", "this is a zip archive or a spreadsheet; unpack it, or save the sheet as CSV"},
	{"\xd0\xcf\x11\xe0", "this is an Excel workbook; save the sheet as CSV"},
	{"\xfd7zXZ\x00", "xz is not read; " + unpackFirst},
	{"SQLite format 3\x00", "this is a SQLite database; export a table with sqlite3 -header -csv"},
	{"REDIS00", "this is a dump of Redis; have a Redis load it, and import from that with a redis:// URL"},
}

func refuseForeign(head string) error {
	const tarMagicAt = 257
	if len(head) > tarMagicAt && strings.HasPrefix(head[tarMagicAt-1:], "\x00ustar") {
		return errors.New("this is a tar archive; unpack it, and name the files in it")
	}
	for _, format := range foreignFormats {
		if strings.HasPrefix(head, format.magic) && strings.ContainsFunc(head, isBinary) {
			return errors.New(format.advice)
		}
	}
	return nil
}

func isBinary(r rune) bool { return r < '\t' || r == utf8.RuneError }

func textFormat(head string) Format {
	switch {
	case isJSON(head):
		return JSONLines
	case isAccessLog(head):
		return AccessLog
	}
	return Delimited
}

// openRows returns the source of a file's rows. An empty format is one of text.
func (j job) openRows(in *input, format Format) (source, error) {
	if format == Parquet {
		return j.openParquet(in)
	}
	if err := refuseForeign(in.head); err != nil {
		return nil, j.inFile(err)
	}
	text, err := in.text(j.Encoding)
	if err != nil {
		return nil, j.inFile(err)
	}
	chunks := delimited.NewChunker(text, batchesInFlight())
	head, err := chunks.Peek()
	if err == nil && trim(head) == "" {
		err = errEmpty
	}
	if err != nil {
		return nil, j.inFile(err)
	}
	if format == "" {
		format = textFormat(head)
	}
	switch format {
	case List:
		return j.openList(chunks, head)
	case JSONLines:
		return j.openJSON(chunks, head)
	case AccessLog:
		return j.openAccessLog(chunks, head)
	}
	return j.openTable(chunks, head)
}

var errEmpty = errors.New("the file is empty")

// eachLine passes the lines of a text that are not blank to visit, until it returns false.
// It returns how many lines it has read. A line that is too long is the last.
func eachLine(text string, visit func(number int64, line string, err error) bool) int64 {
	for scanner := delimited.NewScanner(text, ""); ; {
		number := scanner.Lines()
		line, err := scanner.NextLine()
		if err != nil && errors.Is(err, io.EOF) {
			return number
		}
		if line = trim(line); line != "" && !visit(number, line, err) {
			return number
		}
	}
}
