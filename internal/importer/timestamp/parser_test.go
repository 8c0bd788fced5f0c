package timestamp

import (
	"errors"
	"strconv"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"
)

// newParser returns a parser eight hours east of UTC, whose clock stands in 2025.
func newParser(t *testing.T, order Order, format string) *Parser {
	t.Helper()
	p, err := NewParser(time.FixedZone("", 8*3600), order, format)
	if err != nil {
		t.Fatal(err)
	}
	p.now = 1_750_000_000
	return p
}

func expectDay(t *testing.T, p *Parser, value, want string) {
	t.Helper()
	got, err := p.Parse(value)
	if err != nil || got.Ambiguous() || got.IfDayFirst.String() != want {
		t.Errorf("%q: got %v, %v; want %s", value, got, err, want)
	}
}

func TestUsualForms(t *testing.T) {
	p := newParser(t, Unknown, "")
	for _, value := range []string{
		"2020-03-14", "2020/3/14", "2020.03.14", "2020年3月14日", "2020年3月14日 23:00", "2020-Mar-14", "2020/3/14 下午 11:00:00",
		"2020-03-14 23:59:60", "2020-03-14T23:59:59.999999999", "2020-03-14 23:00:00,123", "2020-03-14 8:26",
		"20200314", "20200314.0", "202003142359", "20200314235959", "20200314T235959", "20200313T160000Z",
		"2020-03-13T16:00:00Z", "2020-03-14T15:59:59Z", "2020-03-13 16:00:00 UTC", "2020-03-13 11:00:00-05",
		"2020-03-13T21:30+05:30", "2020-03-13 17:00:00 +0100 CET", "2020-03-13 4:00 PM GMT", "2020-03-14 12:00 am Z",
		"14/3/2020", "3/14/2020 11:59\u202fPM", "14.03.2020, 23:00", "14-03-2020",
		"14 March 2020", "14-MAR-20", "14Mar2020", "March 14th, 2020", "Mar. 14, 2020 11:00 PM", "Saturday, 14 March 2020",
		"Fri, 13 Mar 2020 16:00:00 GMT", "13/Mar/2020:09:00:00 -0700", "Sat Mar 14 23:00:00 2020",
		"Fri Mar 13 16:00:00 +0000 2020", "Fri Mar 13 2020 17:00:00 GMT+0100 (Central European Time)",
		"1584115200", "1584201599.999", "1584115200000", "1584115200000000", "1584115200000000000",
	} {
		expectDay(t, p, value, "2020-03-14")
	}
}

func TestRefusedValues(t *testing.T) {
	p := newParser(t, Unknown, "")
	for want, values := range map[error][]string{
		errUnknownForm: {
			"", "soon", "2020", "2020-03", "March 2020", "Mar 14 10:00:00", "10:42", "2020-03-145", "2020-03/14", "-1584115200",
			"2020-03-14 10:00 CST", "2020-03-14 13:00 PM", "2020-03-14 10:00+25:00", "1.58412E+12",
			"2020-03-14 10:00+130", "2020/3/14 下午 4:00Z", "15841152000000000000",
		},
		errNoSuchDay:  {"2019-02-29", "2020-13-01", "0000-00-00", "9999-12-31", "31/31/2020", "12345678", "2199-12-31T23:00Z"},
		errNoSuchTime: {"2020-03-14 24:00", "2020-03-14 10:60"},
		errNotATime:   {"41752", "41752.35", "200314", "123456789", "99999999999"},
		errUnixOrHour: {"2020031410"},
		errShortYear:  {"14/03/20"},
	} {
		for _, value := range values {
			if got, err := p.Parse(value); !errors.Is(err, want) {
				t.Errorf("%q: got %v, %v; want %v", value, got, err, want)
			}
		}
	}
}

func TestOrderOfDayAndMonth(t *testing.T) {
	open := newParser(t, Unknown, "")
	got, err := open.Parse("1/2/2020 16:00Z")
	if err != nil || got.Day(DayFirst).String() != "2020-02-02" || got.Day(MonthFirst).String() != "2020-01-03" {
		t.Errorf("got %v, %v", got, err)
	}
	for value, want := range map[string]Order{"13/2/2020": DayFirst, "2/13/2020": MonthFirst, "2/2/2020": Unknown, "2020-02-13": Unknown} {
		if got, err := open.Parse(value); err != nil || got.Ambiguous() || got.Shows != want {
			t.Errorf("%q: got %v, %v; want it to show %v", value, got, err, want)
		}
	}
	expectDay(t, newParser(t, DayFirst, ""), "1/2/20", "2020-02-01")
	expectDay(t, newParser(t, MonthFirst, ""), "1/2/99", "1999-01-02")
	if _, err := newParser(t, DayFirst, "").Parse("2/13/2020"); !errors.Is(err, errNotInOrder) {
		t.Errorf("got %v, want %v", err, errNotInOrder)
	}
}

func TestFormats(t *testing.T) {
	for format, value := range map[string]string{
		"%y/%m/%d": "20/03/14", "%Y%m%d%H": "2020031423", "%Y-%j": "2020-074", "%s": "1584115200",
		"%F %T CST": "2020-03-14 23:00:00 CST", "%A %-d %B %Y, %I%p %z": "Friday 13 March 2020, 4PM +0000",
		"%d%%%m%%%Y %S.%f": "14%03%2020 01.250",
	} {
		p := newParser(t, Unknown, format)
		expectDay(t, p, value, "2020-03-14")
		if _, err := p.Parse(value + "x"); !errors.Is(err, errNotInFormat) {
			t.Errorf("%q: got %v for trailing text", format, err)
		}
	}
	for format, value := range map[string]string{"%F": "2019-02-29", "%Y-%j": "2019-366"} {
		if _, err := newParser(t, Unknown, format).Parse(value); !errors.Is(err, errNoSuchDay) {
			t.Errorf("%q: got %v, want %v", value, err, errNoSuchDay)
		}
	}
	for _, format := range []string{"%Y-%m", "YYYY-MM-DD", "%F %Q", "%F %"} {
		if _, err := NewParser(nil, Unknown, format); err == nil {
			t.Errorf("%q was accepted", format)
		}
	}
}

func TestInstantsFallOnTheirLocalDay(t *testing.T) {
	for _, name := range []string{"UTC", "America/New_York", "Australia/Lord_Howe", "Pacific/Apia"} {
		location, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		rapid.Check(t, func(t *rapid.T) {
			p := &Parser{zone: zone{location: location}, now: maxUnix}
			for _, unix := range rapid.SliceOfN(rapid.Int64Range(minUnix, maxUnix-1), 100, 100).Draw(t, "times") {
				instant := time.Unix(unix, 0)
				want := instant.In(location).Format(time.DateOnly)
				for _, value := range []string{strconv.FormatInt(unix, 10), instant.UTC().Format(time.RFC3339)} {
					if got, err := p.Parse(value); err != nil || got.IfDayFirst.String() != want {
						t.Fatalf("%s in %s: got %v, %v; want %s", value, name, got, err, want)
					}
				}
			}
		})
	}
}
