package query

import (
	"errors"
	"fmt"
	"time"

	"github.com/rollcall/rollcall/internal/calendar"
	"github.com/rollcall/rollcall/internal/hll"
	"github.com/rollcall/rollcall/internal/query/syntax"
	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/timeline"
)

// MaxOperands limits the bitmaps that one query reads, all its windows together.
const MaxOperands = 100_000

// ErrUnknownName reports an event or segment that does not exist.
var ErrUnknownName = errors.New("unknown name")

// A Query is a parsed expression and its text, at which errors point.
type Query struct {
	text string
	expr *syntax.Expr
}

// Parse reads a query.
func Parse(text string) (Query, error) {
	expr, err := syntax.Parse(text)
	return Query{text, expr}, err
}

// A Scope is where a query's names and dates get their meaning.
type Scope struct {
	Store    store.Transactor
	Timeline *timeline.Timeline
	Database store.Space
	Zone     *time.Location
}

// Today returns the day of a transaction.
func (sc Scope) Today(tx store.Reader) calendar.Day { return calendar.DayOf(tx.Now().In(sc.Zone)) }

// planner turns one query into a set.
type planner struct {
	Scope
	tx       store.Reader
	text     string
	operands int
	inReport bool // the text names the event of a report
}

// Plan returns the set that the query describes in the transaction's state.
// To read it after the transaction, hold that.
func (sc Scope) Plan(tx store.Reader, q Query) (*Set, error) {
	p := planner{Scope: sc, tx: tx, text: q.text}
	return p.plan(q.expr)
}

func (p *planner) errorAt(expr *syntax.Expr, cause error, format string, args ...any) error {
	return &syntax.Error{Query: p.text, Pos: expr.Pos, Cause: fmt.Sprintf(format, args...), Err: cause}
}

func (p *planner) plan(expr *syntax.Expr) (*Set, error) {
	switch expr.Op {
	case syntax.Segment:
		return p.segment(expr)
	case syntax.And, syntax.Or, syntax.Xor:
		return p.operator(expr)
	default:
		return p.activity(expr)
	}
}

func (p *planner) planAll(exprs []*syntax.Expr) (sets []*Set, err error) {
	sets = make([]*Set, len(exprs))
	for i := 0; i < len(exprs) && err == nil; i++ {
		sets[i], err = p.plan(exprs[i])
	}
	return sets, err
}

func (p *planner) operator(expr *syntax.Expr) (*Set, error) {
	sets, err := p.planAll(expr.Args)
	if err != nil {
		return nil, err
	}
	without, err := p.planAll(expr.Without)
	switch {
	case err != nil:
		return nil, err
	case expr.Op == syntax.And:
		return And(sets, without...), nil
	case expr.Op == syntax.Or:
		return Or(sets...), nil
	}
	return Xor(sets...), nil
}

func (p *planner) segment(expr *syntax.Expr) (*Set, error) {
	key := p.Database.Key(expr.Name)
	if kind := p.tx.Info(key).Kind; kind == store.Bits {
		return Of(p.tx.Bitmap(key)), nil
	} else if kind != store.None {
		return nil, p.notUsers(expr, key)
	}
	if name := syntax.Quote(expr.Name); p.Timeline.Event(p.tx, p.Database, expr.Name).Exists() {
		return nil, p.errorAt(expr, nil, "%s is an event, so it needs a window: %[1]s[today], %[1]s[last 30d] or %[1]s[..]", name)
	}
	return nil, p.errorAt(expr, &unknownNameError{expr.Name}, "there is no segment named %q", expr.Name)
}

func (p *planner) notUsers(expr *syntax.Expr, key store.Key) error {
	if hll.Is(p.tx.Bytes(key)) {
		return p.errorAt(expr, nil, "key %q is a HyperLogLog, which does not hold its users: estimate it with uv", key.Name)
	}
	return p.errorAt(expr, nil, "key %q is not a set of users: no bit command has written it", key.Name)
}

func (p *planner) event(expr *syntax.Expr) (*timeline.Event, error) {
	if event := p.Timeline.Event(p.tx, p.Database, expr.Name); event.Exists() {
		return event, nil
	}
	if p.tx.Info(p.Database.Key(expr.Name)).Kind == store.Bits {
		advice := "leave out the window"
		if p.inReport {
			advice = "name an event, and give the segment as where"
		}
		return nil, p.errorAt(expr, nil, "%s is a segment, which has no days: %s", syntax.Quote(expr.Name), advice)
	}
	return nil, p.errorAt(expr, &unknownNameError{expr.Name}, "there is no event named %q", expr.Name)
}

func (p *planner) requireUsers(expr *syntax.Expr, event *timeline.Event, w calendar.Window) error {
	if key, found := event.OtherKey(w); found {
		return p.notUsers(expr, key)
	}
	return nil
}

// resolve finds an expression's event and window, and the days that its answer depends on.
func (p *planner) resolve(expr *syntax.Expr) (event *timeline.Event, w, depends calendar.Window, err error) {
	if event, err = p.event(expr); err != nil {
		return nil, w, w, err
	}
	var today calendar.Day
	if expr.Window.NeedsToday() {
		today = p.Today(p.tx)
	}
	history := calendar.AllDays // Only every(…) is changed by days without users.
	if expr.Op == syntax.Every {
		history = event.History()
	}
	if w, err = expr.Window.Resolve(today, history); err != nil {
		return nil, w, w, err
	}
	if depends = w; expr.Op == syntax.First {
		depends = timeline.Through(w.Last)
	}
	checked := depends
	if expr.Op == syntax.Every { // Its open ends skip keys without users, and those may be anything.
		checked, _ = expr.Window.Resolve(today, calendar.AllDays)
	}
	return event, w, depends, p.requireUsers(expr, event, checked)
}

func (p *planner) activity(expr *syntax.Expr) (*Set, error) {
	event, w, _, err := p.resolve(expr)
	if err != nil {
		return nil, err
	}
	var set *Set
	switch {
	case w.Empty():
		set = Of()
	case expr.Op == syntax.Any, expr.Op == syntax.AtLeast && expr.N == 1:
		set = p.cover(event, w)
	case expr.Op == syntax.First:
		set = And([]*Set{p.cover(event, w)}, p.cover(event, timeline.Through(w.First-1)))
	case expr.Op == syntax.Every:
		set = p.every(event, w)
	default:
		set = AtLeast(expr.N, p.sets(event.Days(p.tx, w)))
	}
	if p.operands > MaxOperands {
		return nil, p.errorAt(expr, nil, "the query reads more than %d days: shorten its windows, or save parts of it as segments", MaxOperands)
	}
	return set, nil
}

func (p *planner) cover(event *timeline.Event, w calendar.Window) *Set {
	return Or(p.sets(event.Cover(p.tx, w, timeline.AnyDay))...)
}

func (p *planner) every(event *timeline.Event, w calendar.Window) *Set {
	parts, days := event.Cover(p.tx, w, timeline.EveryDay), 0
	for _, part := range parts {
		days += part.Days
	}
	if days < w.Days() {
		return Of()
	}
	return And(p.sets(parts))
}

func (p *planner) sets(parts []timeline.Part) []*Set {
	sets := make([]*Set, len(parts))
	for i, part := range parts {
		sets[i] = Of(part.Bitmaps...)
	}
	p.operands += len(sets)
	return sets
}
