package importer

import "github.com/rollcall/rollcall/internal/importer/delimited"

// A splitter fills the fields of the columns that a schema uses, from one line.
type splitter func(line string) error

// A lineSource is the source of rows for text that has one on each line.
type lineSource struct {
	job
	schema     *schema
	chunks     *delimited.Chunker
	linesAbove int64
	// newSplitter is called for each chunk, so a splitter may have state.
	newSplitter func(fields []string) splitter
}

func (s *lineSource) start() (*schema, int64) { return s.schema, s.linesAbove }

func (s *lineSource) next() (func(*batch), error) {
	chunk, err := s.chunks.NextLines()
	if err != nil {
		return nil, s.inFile(err)
	}
	return func(b *batch) { s.parse(chunk, b) }, nil
}

func (s *lineSource) parse(chunk string, b *batch) {
	r := row{fields: make([]string, len(s.schema.columns.header))}
	split := s.newSplitter(r.fields)
	b.lines = eachLine(chunk, func(number int64, line string, tooLong error) bool {
		r.line = number
		if tooLong != nil {
			b.reject(&RowError{File: s.file, Line: number, Value: line, Cause: tooLong.Error()})
		} else if err := split(line); err != nil {
			b.reject(&RowError{File: s.file, Line: number, Value: line, Cause: err.Error(), skippable: true})
		} else if fault := b.add(&r); fault != nil {
			b.reject(fault)
		}
		return b.failure == nil
	})
}

// firstLineFault describes the first line of a text in which split can read none.
func (j job) firstLineFault(head string, split splitter) error {
	fault := &RowError{File: j.file, Cause: "the line has no fields"}
	eachLine(head, func(number int64, line string, err error) bool {
		if fault.Line, fault.Value = number+1, line; err == nil {
			err = split(line)
		}
		if err != nil {
			fault.Cause = err.Error()
		}
		return false
	})
	return fault
}
