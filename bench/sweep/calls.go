package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/workload"
)

// A call is one piece of work as each interface spells it, with | between arguments.
type call struct {
	commandLine, http, redis string
	input                    string // standard input, and the body of a POST
}

func count(query string) call {
	return call{"count|" + query, "count?q=" + query, "RC.COUNT|" + query, ""}
}

var calls = []call{
	count("open[2020-02-11..2021-01-20]"),
	count("open[2020-03] and not open[2020-04..] and plan:pro"),
	count("first(open[2020-06..]) xor pay[2020]"),
	count("every(open[2020-05-01..2020-05-10])"),
	count("atleast(20, open[2020-07..2020-09])"),
	count("mail[..] and not mail[2020-01]"),
	{"users|pay[2020-03]", "users/download?q=pay[2020-03]", "RC.USERS|pay[2020-03]|0|COUNT|1000000", ""},
	{"users|mail[..]", "users/download?q=mail[..]", "RC.USERS|mail[..]|0|COUNT|1000000", ""},
	{"users|open[2020]|--save|saved|--replace", "segments", "RC.STORE|saved|open[2020]", `{"name": "saved", "query": "open[2020]", "replace": true}`},
	{"user|777", "user?id=777", "RC.USER|777", ""},
	{"series|open[..]|--rolling|28", "series?q=open[..]&rolling=28", "RC.SERIES|open[..]|ROLLING|28", ""},
	{"series|open[..]|--by|plan", "series?q=open[..]&by=plan", "RC.SERIES|open[..]|BY|plan", ""},
	{"series|open[..]|--rolling|28|--where|plan:pro", "series?q=open[..]&rolling=28&where=plan:pro", "RC.SERIES|open[..]|ROLLING|28|WHERE|plan:pro", ""},
	{"retention|open[2020]|--per|week|--cohort|any", "retention?q=open[2020]&per=week&cohort=any", "RC.RETENTION|open[2020]|PER|week|COHORT|any", ""},
	{"retention|open[2020-02]|--return|pay|--unbounded", "retention?q=open[2020-02]&return=pay&unbounded=true", "RC.RETENTION|open[2020-02]|RETURN|pay|UNBOUNDED", ""},
	{"lifecycle|open[..]|--where|plan:pro", "lifecycle?q=open[..]&where=plan:pro", "RC.LIFECYCLE|open[..]|WHERE|plan:pro", ""},
	{"stickiness|open[2020]", "stickiness?q=open[2020]", "RC.STICKINESS|open[2020]", ""},
	{"funnel|open[2020-01..2020-03]|pay|--within|30", "funnel?q=open[2020-01..2020-03]&step=pay&within=30", "RC.FUNNEL|open[2020-01..2020-03]|pay|WITHIN|30", ""},
	{"uv|uv:home[..]", "uv?q=uv:home[..]", "RC.UV|uv:home[..]", ""},
	{"events", "events", "RC.EVENTS", ""},
	{"memory", "memory", "", ""},
	{"track|open|5|ada|--day|2020-04-04", "track", "RC.TRACK|open|2020-04-04|5|ada", `{"event": "open", "day": "2020-04-04", "users": [5, "ada"]}`},
	{"untrack|open|5|--day|2020-04-04", "untrack", "RC.UNTRACK|open|2020-04-04|5", `{"event": "open", "day": "2020-04-04", "users": [5]}`},
	{"import|-|--event|pay", "import?event=pay", "", "user,date\n" + strings.Repeat("9,2020-08-08\n", 100_000)},
	{"export|-|pay", "export?name=pay", "", ""},
	{"forget|778", "forget", "", `{"user": "778"}`},
	{"trim|pay|--before|2020-01-05", "trim", "", `{"event": "pay", "before": "2020-01-05"}`},
	{"backup|SCRATCH", "", "", ""},
	{"check", "", "", ""},
	{"compact", "", "", ""},
}

const (
	days     = 400
	firstDay = rollcall.Day(18262) // 2020-01-01
)

// fill makes a dense event, a sparse one, one of text ids with its UV, and three segments.
func fill(ctx context.Context, dir string, users uint64) error {
	db, err := rollcall.Open(dir, rollcall.Options{})
	if err != nil {
		return err
	}
	dense, sparse := workload.Population{Users: users, Days: days, Seed: 1}, workload.Population{Users: users, Days: days, Seed: 1, Sparse: true}
	loader := db.NewLoader()
	var words []uint64
	add := func(set rollcall.Set, bits []uint64) { words, err = bits, errors.Join(err, loader.AddBits(set, bits)) }
	for _, name := range []string{"plan:pro", "plan:team", "plan:free"} {
		add(rollcall.Segment(name), dense.Segment(name, 0.25, words))
	}
	for day := range days {
		add(rollcall.EventDay("open", firstDay+rollcall.Day(day)), dense.Day(day, words))
		add(rollcall.EventDay("pay", firstDay+rollcall.Day(day)), sparse.Day(day, words))
	}
	_, commitErr := loader.Commit(ctx)

	var mail strings.Builder
	mail.WriteString("user,date,page\n")
	for i := range users / 20 {
		fmt.Fprintf(&mail, "user%d@example.com,%v,home\n", i/2, firstDay+rollcall.Day(i%days))
	}
	_, importErr := db.Import(ctx, strings.NewReader(mail.String()), "mail.csv", rollcall.ImportOptions{Event: "mail", UVBy: "page"})
	return errors.Join(err, commitErr, importErr, db.UpdateIndexes(ctx, "open", "pay", "mail"), db.Close())
}
