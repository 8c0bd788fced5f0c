package importer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/rollcall/rollcall/internal/importer/delimited"
	"github.com/rollcall/rollcall/internal/importer/jsonl"
)

var errJSONArray = errors.New("this is one JSON array, not JSON Lines; put each object on a line of its own with: jq -c '.[]'")

// isJSON also knows a file whose first line is a comment, or has been cut.
func isJSON(head string) bool {
	lines, objects := 0, 0
	eachLine(head, func(_ int64, line string, _ error) bool {
		if lines++; beginsJSON(line) && strings.HasSuffix(line, "}") {
			objects++
		}
		return lines < sampleRows
	})
	return beginsJSON(head) || 2*objects >= lines
}

// beginsJSON looks for the first key, since a row may well begin with a GUID in braces.
func beginsJSON(head string) bool {
	const space = " \t\r\n"
	rest, ok := strings.CutPrefix(strings.TrimLeft(head, space+"["), "{")
	rest = strings.TrimLeft(rest, space)
	return ok && (strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "}"))
}

func (j job) openJSON(chunks *delimited.Chunker, head string) (source, error) {
	if strings.HasPrefix(trim(head), "[") && beginsJSON(head) {
		return nil, j.inFile(errJSONArray)
	}
	paths, sample := surveyJSON(head)
	if len(sample) == 0 || len(paths) == 0 {
		walker := jsonl.Walker{Visit: func([]byte, jsonl.Kind, string) {}}
		return nil, j.firstLineFault(head, walker.Walk)
	}
	schema, err := j.newSchema(JSONLines, columnSet{header: paths}, sample)
	if err != nil {
		return nil, err
	}
	return &lineSource{job: j, schema: schema, chunks: chunks, newSplitter: schema.jsonSplitter}, nil
}

// surveyJSON makes a column of each field at the start of a file, and returns some rows of them.
func surveyJSON(head string) (paths []string, sample [][]string) {
	columns := map[string]int{}
	var fields []string
	walker := jsonl.Walker{Visit: func(path []byte, kind jsonl.Kind, text string) {
		if len(path) > MaxValueBytes {
			return // Hashing a huge path for each field under it would take quadratic time.
		}
		column, known := columns[string(path)]
		if !known {
			if kind >= jsonl.Array || len(paths) == MaxColumns {
				return
			}
			column, paths = len(paths), append(paths, string(path))
			columns[paths[column]] = column
		}
		if len(sample) < sampleRows {
			fields = append(fields, make([]string, len(paths)-len(fields))...)
			fields[column] = text
		}
	}}
	eachLine(head, func(_ int64, line string, err error) bool {
		if fields = nil; err == nil && walker.Walk(line) == nil && len(sample) < sampleRows {
			sample = append(sample, fields)
		}
		return true
	})
	return paths, sample
}

func (s *schema) jsonSplitter(fields []string) splitter {
	used, paths := s.used(), s.columns.header
	var fault error
	walker := jsonl.Walker{Visit: func(path []byte, kind jsonl.Kind, text string) {
		for _, column := range used {
			if string(path) != paths[column] {
				continue
			}
			if kind >= jsonl.Array {
				fault = fmt.Errorf("field %s is an array or an object, not one value", quote(paths[column]))
			} else if fields[column] != "" && fields[column] != text {
				fault = fmt.Errorf("field %s is there twice", quote(paths[column]))
			}
			fields[column] = text
		}
	}}
	return func(line string) error {
		fault = nil
		for _, column := range used {
			fields[column] = ""
		}
		if err := walker.Walk(line); err != nil {
			return err
		}
		return fault
	}
}
