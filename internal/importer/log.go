package importer

import (
	"cmp"

	"github.com/rollcall/rollcall/internal/importer/accesslog"
	"github.com/rollcall/rollcall/internal/importer/delimited"
)

// A logSurvey is what the first lines of a text are like as an access log.
type logSurvey struct {
	lines, valid int
	hasForwarded bool
}

func surveyLog(head string) (s logSurvey) {
	fields := make([]string, len(accesslog.Names))
	eachLine(head, func(_ int64, line string, _ error) bool {
		if hasForwarded, err := accesslog.Split(line, fields); err == nil {
			s.valid, s.hasForwarded = s.valid+1, s.hasForwarded || hasForwarded
		}
		s.lines++
		return s.lines < sampleRows
	})
	return s
}

func isAccessLog(head string) bool {
	s := surveyLog(head)
	return 2*s.valid >= s.lines
}

func (j job) openAccessLog(chunks *delimited.Chunker, head string) (source, error) {
	survey := surveyLog(head)
	if survey.valid == 0 {
		return nil, j.firstLineFault(head, logSplitter(nil))
	}
	// Offered in a log that lacks it, the column would quietly count proxies.
	names := accesslog.Names
	if !survey.hasForwarded {
		names = names[:accesslog.ForwardedFor]
	}
	j.User, j.Time = cmp.Or(j.User, names[accesslog.Client]), cmp.Or(j.Time, names[accesslog.Time])
	schema, err := j.newSchema(AccessLog, columnSet{header: names}, nil)
	if err != nil {
		return nil, err
	}
	return &lineSource{job: j, schema: schema, chunks: chunks, newSplitter: logSplitter}, nil
}

func logSplitter(fields []string) splitter {
	all := make([]string, len(accesslog.Names))
	return func(line string) error {
		_, err := accesslog.Split(line, all)
		// A request that no proxy forwarded came straight from its client.
		all[accesslog.ForwardedFor] = cmp.Or(all[accesslog.ForwardedFor], all[accesslog.Client])
		copy(fields, all)
		return err
	}
}
