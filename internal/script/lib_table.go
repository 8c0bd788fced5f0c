package script

import (
	"sort"

	lua "github.com/yuin/gopher-lua"
)

var tableLibrary = library{
	"concat": joinItems,
	"insert": insertItem,
	"remove": removeItem,
	"sort":   sortItems,
	"getn":   func(f frame) int { return f.returnInt(length(f.table(1))) },
	"maxn":   highestIndex,
}

func joinItems(f frame) int {
	t, separator, out := f.table(1), f.textOr(2, ""), f.builder()
	for i, last := f.integerOr(3, 1), f.integerOr(4, length(t)); i <= last; i++ {
		text, ok := toString(item(t, i))
		if !ok {
			f.fail("invalid value (" + item(t, i).Type().String() + ") at index " + formatNumber(float64(i)) + " in table for 'concat'")
		}
		out.add(text)
		if i < last {
			out.add(separator)
		}
	}
	return f.returns(out.value())
}

func insertItem(f frame) int {
	t := f.target()
	end := length(t) + 1
	position := end
	if f.GetTop() == 3 {
		position = f.integer(2)
	} else if f.GetTop() != 2 {
		f.fail("wrong number of arguments to 'insert'")
	}
	for i := end; i > position; i-- {
		f.runner.budget.step()
		t.RawSetInt(i, item(t, i-1))
	}
	t.RawSetInt(position, f.Get(-1))
	return 0
}

func removeItem(f frame) int {
	t := f.target()
	last := length(t)
	position := f.integerOr(2, last)
	if position < 1 || position > last {
		return 0
	}
	if last < lua.MaxArrayIndex {
		return f.returns(t.Remove(position)) // It shrinks the array, which keeps length quick.
	}
	removed := item(t, position)
	for i := position; i < last; i++ {
		f.runner.budget.step()
		t.RawSetInt(i, item(t, i+1))
	}
	t.RawSetInt(last, lua.LNil)
	return f.returns(removed)
}

func highestIndex(f frame) int {
	var highest lua.LNumber
	for key := range entries(f.table(1)) {
		f.runner.budget.step()
		if n, ok := key.(lua.LNumber); ok {
			highest = max(highest, n)
		}
	}
	return f.returns(highest)
}

func sortItems(f frame) int {
	s := sorter{frame: f, items: f.target()}
	if f.given(2) {
		s.before = f.function(2)
	}
	sort.Sort(s)
	return 0
}

// A sorter orders a table's items in place.
type sorter struct {
	frame  frame
	items  *lua.LTable
	before *lua.LFunction // nil for the < operator
}

func (s sorter) Len() int { return length(s.items) }

func (s sorter) Less(i, j int) bool {
	s.frame.runner.budget.step()
	a, b := item(s.items, i+1), item(s.items, j+1)
	if s.before == nil {
		return s.frame.LessThan(a, b)
	}
	return lua.LVAsBool(s.frame.apply(s.before, a, b))
}

func (s sorter) Swap(i, j int) {
	a, b := item(s.items, i+1), item(s.items, j+1)
	s.items.RawSetInt(i+1, b)
	s.items.RawSetInt(j+1, a)
}
