package calendar

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSplitKey(t *testing.T) {
	for _, tc := range []struct{ key, event, day string }{
		{"login:2019-01-01", "login", "2019-01-01"},
		{"login_20190101", "login", "2019-01-01"},
		{"login:2019/01/01", "login", "2019-01-01"},
		{"login:2019:01:01", "login", "2019-01-01"},
		{"login20190101", "login", "2019-01-01"},
		{"login.2019.1.1", "login", "2019-01-01"},
		{"2019-01-01", "daily", "2019-01-01"},
		{"20200723", "daily", "2020-07-23"},
		{":20200723", "daily", "2020-07-23"},
		{"trackist_signup_2019-1-1", "trackist_signup", "2019-01-01"},
		{"login::2019-01-01", "login:", "2019-01-01"},
		{"sign:7:20190101", "sign:7", "2019-01-01"},
		{"登录2020-02-29", "登录", "2020-02-29"},
	} {
		if event, day, ok := SplitKey(tc.key); !ok || event != tc.event || day != mustDay(t, tc.day) {
			t.Errorf("SplitKey(%q) = %q, %v, %t; want %q, %s", tc.key, event, day, ok, tc.event, tc.day)
		}
	}
}

func TestSplitKeyRefusesUndatedKeys(t *testing.T) {
	for _, key := range []string{
		"x_2019-1", "x_W2019-1", "x_2019-1-1-13", "sign:7:201901", "x:2019-02-30", "order:120190101",
		"", "vip", "1", "-1", "1-1", "-1-1", "x12019-01-01", "x:2019-01/01", "x:2019-001-01",
		"x:2019-01-01:", "x:2019 01 01", "x:18991231", "x:22000101", "10.0.1.1",
	} {
		if event, day, ok := SplitKey(key); ok {
			t.Errorf("SplitKey(%q) = %q, %v", key, event, day)
		}
	}
}

func TestSplitKeyDoesNotAllocate(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() { SplitKey("login:2019-01-01") }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestKeyFor(t *testing.T) {
	for _, tc := range []struct {
		name, event string
		keys        []string
		want        string
	}{
		{"no keys", "a", nil, "a:2020-03-04"},
		{"keys of other events", "a", []string{"b_20190101", "a"}, "a:2020-03-04"},
		{"newest wins", "a", []string{"a/2019/01/02", "a_20190101"}, "a/2020/03/04"},
		{"compact", "a", []string{"a20191111"}, "a20200304"},
		{"bare date", "daily", []string{"2019-01-01"}, "2020-03-04"},
		{"month shows padding", "a", []string{"a_2019-1-11"}, "a_2020-3-4"},
		{"day shows padding", "a", []string{"a_2019-11-1"}, "a_2020-3-4"},
		{"mixed padding", "a", []string{"a_2019-1-01"}, "a_2020-3-04"},
		{"older key decides", "a", []string{"a_2019-11-11", "a_2019-11-10", "a_2019-11-9", "a_2019-11-08"}, "a_2020-3-4"},
		{"other shapes do not", "a", []string{"a_2019-11-11", "a:2019-11-9", "a_2019/11/8"}, "a_2020-03-04"},
		{"trackist", "trackist_a", []string{"trackist_a_2019-11-11"}, "trackist_a_2020-3-4"},
		{"bitmapist", "bitmapist_a", []string{"bitmapist_a_2019-11-11"}, "bitmapist_a_2020-3-4"},
		{"bitmapist, padded", "trackist_a", []string{"trackist_a_2019-11-01"}, "trackist_a_2020-03-04"},
		{"bitmapist, other shape", "trackist_a", []string{"trackist_a:2019-11-11"}, "trackist_a:2020-03-04"},
	} {
		if got := KeyFor(tc.event, mustDay(t, "2020-03-04"), slices.Values(tc.keys)); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

var (
	anyDay = rapid.Map(rapid.Int32Range(int32(MinDay), int32(MaxDay)), func(n int32) Day { return Day(n) })
	// Stems that end in digits, separators or dates are the awkward ones.
	anyStem = rapid.StringMatching(`(daily|trackist_|[a1:_./é-]|2019|2019-1-1){0,3}`)
)

func drawKey(t *rapid.T, stem string) string {
	joint := rapid.StringMatching(`[:_./-]?`).Draw(t, "joint")
	layout := rapid.SampledFrom([]string{"20060102", "2006-01-02", "2006-1-2", "2006/1/02", "2006:01:02"}).Draw(t, "layout")
	return stem + joint + anyDay.Draw(t, "day").Time().Format(layout)
}

func TestSplitKeyUndoesKeyFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		event := anyStem.Filter(func(s string) bool { return s != "" }).Draw(t, "event")
		var keys []string
		for range rapid.IntRange(0, 3).Draw(t, "keys") {
			keys = append(keys, drawKey(t, rapid.SampledFrom([]string{event, ""}).Draw(t, "stem")))
		}
		day := anyDay.Draw(t, "new day")
		key := KeyFor(event, day, slices.Values(keys))
		if gotEvent, gotDay, ok := SplitKey(key); !ok || gotEvent != event || gotDay != day {
			t.Fatalf("%q splits into %q, %v, %t", key, gotEvent, gotDay, ok)
		}
	})
}

func TestKeyRangesHoldEveryKeyOfTheEvent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		key := drawKey(t, anyStem.Draw(t, "stem"))
		event, _, ok := SplitKey(key)
		if !ok {
			t.Skip("a digit stands before the date")
		}
		ranges := KeyRanges(event)
		for i, r := range ranges {
			if r.From >= r.To || i > 0 && ranges[i-1].To > r.From {
				t.Fatalf("%q are not disjoint and ascending", ranges)
			}
		}
		if !slices.ContainsFunc(ranges, func(r KeyRange) bool { return r.From <= key && key < r.To }) {
			t.Fatalf("%q is in none of %q", key, ranges)
		}
	})
}

func TestKeyRangesLeaveOutNeighbours(t *testing.T) {
	for _, tc := range []struct{ event, key string }{
		{"sign", "sign:7:20190101"},
		{"sign", "signup:20190101"},
		{"sign:7", "sign:72019:20190101"},
		{"sign:", "sign:20190101"},
	} {
		for _, r := range KeyRanges(tc.event) {
			if r.From <= tc.key && tc.key < r.To {
				t.Errorf("range %q of %q holds %q", r, tc.event, tc.key)
			}
		}
	}
}

func BenchmarkSplitKey(b *testing.B) {
	for _, key := range []string{"login:2019-01-01", "user:12345", "vip"} {
		b.Run(key, func(b *testing.B) {
			for b.Loop() {
				SplitKey(key)
			}
		})
	}
}
