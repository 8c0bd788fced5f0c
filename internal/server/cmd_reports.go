package server

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/table"
)

func reportCommands() []command {
	return []command{
		{"rc.user", -2, 0, noKeys, withRows(userRows)},
		{"rc.series", -2, 0, noKeys, withRows(seriesRows)},
		{"rc.retention", -2, 0, noKeys, withRows(retentionRows)},
		{"rc.lifecycle", -2, 0, noKeys, withRows(lifecycleRows)},
		{"rc.stickiness", -2, 0, noKeys, withRows(stickinessRows)},
		{"rc.funnel", -3, 0, noKeys, withRows(funnelRows)},
		{"rc.uv", -2, 0, noKeys, withRows(uvRows)},
		{"rc.events", -1, 0, noKeys, withRows(eventRows)},
	}
}

// reportArgs is a command's arguments, after its name.
type reportArgs struct {
	words   []string
	details bool
}

// A keyword is a flag of the command line. One of its fields says where the value goes.
type keyword struct {
	name   string
	flag   *bool
	text   *string
	number *int
	least  int // of the number
}

// parse reads the keywords that follow so many other words.
func (a *reportArgs) parse(from int, keywords ...keyword) error {
	for rest := a.words[from:]; len(rest) > 0; rest = rest[1:] {
		at := slices.IndexFunc(keywords, func(k keyword) bool { return strings.EqualFold(k.name, rest[0]) })
		if at < 0 {
			return unknownKeyword(rest[0], keywords)
		}
		k := keywords[at]
		if k.flag != nil {
			*k.flag = true
			continue
		}
		if rest = rest[1:]; len(rest) == 0 {
			return fmt.Errorf("%s needs a value", k.name)
		}
		if k.text != nil {
			*k.text = rest[0]
		} else if n, err := strconv.Atoi(rest[0]); err == nil && n >= k.least {
			*k.number = n
		} else {
			return fmt.Errorf("%s needs a whole number, %d or more", k.name, k.least)
		}
	}
	return nil
}

func unknownKeyword(word string, keywords []keyword) error {
	names := make([]string, len(keywords))
	for i, k := range keywords {
		names[i] = k.name
	}
	return fmt.Errorf("unknown keyword '%s': the command takes %s", clip([]byte(word), maxQuoted), strings.Join(names, ", "))
}

// withDetails adds the columns that only JSON has on the command line.
func (a *reportArgs) withDetails() keyword { return keyword{name: "DETAILS", flag: &a.details} }

func whereKeyword(query *string) keyword { return keyword{name: "WHERE", text: query} }

func perKeyword(unit *rollcall.Per) keyword { return keyword{name: "PER", text: (*string)(unit)} }

// lowered lets the value of a keyword ignore case, as Redis's own do.
func lowered[T ~string](value T) T { return T(strings.ToLower(string(value))) }

func userRows(ctx context.Context, db *rollcall.DB, a *reportArgs) (*table.Table, error) {
	subject, from := "", 1
	if len(a.words) > 1 && !strings.EqualFold(a.words[1], a.withDetails().name) {
		subject, from = a.words[1], 2
	}
	if err := a.parse(from, a.withDetails()); err != nil {
		return nil, err
	}
	user, err := db.User(ctx, a.words[0], subject)
	return table.User(user), err
}

func seriesRows(ctx context.Context, db *rollcall.DB, a *reportArgs) (*table.Table, error) {
	var o rollcall.SeriesOptions
	err := a.parse(1, perKeyword(&o.Per), keyword{name: "ROLLING", number: &o.Rolling, least: 1},
		keyword{name: "BY", text: &o.By}, keyword{name: "LIMIT", number: &o.Limit, least: 1}, whereKeyword(&o.Where), a.withDetails())
	if err != nil {
		return nil, err
	}
	o.Per = lowered(o.Per)
	series, err := db.Series(ctx, a.words[0], o)
	return table.Series(series), err
}

func retentionRows(ctx context.Context, db *rollcall.DB, a *reportArgs) (*table.Table, error) {
	var o rollcall.RetentionOptions
	err := a.parse(1, perKeyword(&o.Per), keyword{name: "RETURN", text: &o.Return}, keyword{name: "COHORT", text: (*string)(&o.Cohort)},
		keyword{name: "UNBOUNDED", flag: &o.Unbounded}, keyword{name: "PERIODS", number: &o.Periods, least: 1}, whereKeyword(&o.Where), a.withDetails())
	if err != nil {
		return nil, err
	}
	o.Per, o.Cohort = lowered(o.Per), lowered(o.Cohort)
	retention, err := db.Retention(ctx, a.words[0], o)
	return table.Retention(retention), err
}

func lifecycleRows(ctx context.Context, db *rollcall.DB, a *reportArgs) (*table.Table, error) {
	var o rollcall.LifecycleOptions
	if err := a.parse(1, perKeyword(&o.Per), whereKeyword(&o.Where), a.withDetails()); err != nil {
		return nil, err
	}
	o.Per = lowered(o.Per)
	lifecycle, err := db.Lifecycle(ctx, a.words[0], o)
	return table.Lifecycle(lifecycle), err
}

func stickinessRows(ctx context.Context, db *rollcall.DB, a *reportArgs) (*table.Table, error) {
	var o rollcall.StickinessOptions
	if err := a.parse(1, whereKeyword(&o.Where), a.withDetails()); err != nil {
		return nil, err
	}
	stickiness, err := db.Stickiness(ctx, a.words[0], o)
	return table.Stickiness(stickiness), err
}

func funnelRows(ctx context.Context, db *rollcall.DB, a *reportArgs) (*table.Table, error) {
	o := rollcall.FunnelOptions{Within: new(rollcall.DefaultWithin)}
	within, where := keyword{name: "WITHIN", number: o.Within}, whereKeyword(&o.Where)
	end := 2 // The steps end at the first keyword.
	for end < len(a.words) && !strings.EqualFold(a.words[end], within.name) && !strings.EqualFold(a.words[end], where.name) {
		end++
	}
	if err := a.parse(end, within, where); err != nil {
		return nil, err
	}
	o.Steps = a.words[1:end]
	funnel, err := db.Funnel(ctx, a.words[0], o)
	return table.Funnel(funnel), err
}

func uvRows(ctx context.Context, db *rollcall.DB, a *reportArgs) (*table.Table, error) {
	uv, err := db.UV(ctx, a.words...)
	return table.UV(uv), err
}

func eventRows(ctx context.Context, db *rollcall.DB, a *reportArgs) (*table.Table, error) {
	offset, limit := 0, rollcall.DefaultEvents
	if err := a.parse(0, keyword{name: "LIMIT", number: &limit}, keyword{name: "OFFSET", number: &offset}); err != nil {
		return nil, err
	}
	events, _, err := db.EventsPage(ctx, offset, limit)
	return table.Events(events), err
}

// withRows answers with an array of rows, each a map.
func withRows(rows func(context.Context, *rollcall.DB, *reportArgs) (*table.Table, error)) func(*call) error {
	return withDatabase(func(ctx context.Context, c *call, db *rollcall.DB) error {
		args := reportArgs{words: c.keys(c.args[1:])}
		t, err := rows(ctx, db, &args)
		if err != nil {
			return err
		}
		if !args.details {
			t = t.Brief()
		}
		c.out.Array(len(t.Rows))
		for _, row := range t.Rows {
			c.out.Map(len(row))
			for i, cell := range row {
				if err := c.replyCell(t.Columns[i], cell); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (c *call) replyCell(column table.Column, cell table.Cell) error {
	if err := c.reserve(len(column.Name) + len(cell.Plain)); err != nil {
		return err
	}
	switch c.out.BulkString(column.Name); {
	case column.Type == table.TypeList:
		return c.replyStrings(cell.Items())
	case cell == table.Cell{}:
		c.out.Null()
	case column.Type == table.TypeInteger:
		return c.replyInt(strconv.ParseInt(cell.Plain, 10, 64))
	case column.Type == table.TypeDecimal:
		n, err := strconv.ParseFloat(cell.Plain, 64)
		c.out.Double(n)
		return err
	case column.Type == table.TypeFlag:
		c.out.Bool(cell.IsTrue())
	default:
		c.out.BulkString(cell.Plain)
	}
	return nil
}
