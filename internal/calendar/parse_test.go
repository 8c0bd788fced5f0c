package calendar

import (
	"strings"
	"testing"
)

func TestParseDayReadsEverySpelling(t *testing.T) {
	for day := MinDay; day <= MaxDay; day += 11 {
		for _, layout := range []string{"2006-01-02", "2006-1-2", "2006/01/02", "20060102"} {
			text := day.Time().Format(layout)
			if got, err := ParseDay(text); got != day || err != nil {
				t.Fatalf("ParseDay(%q) = %v, %v", text, got, err)
			}
		}
	}
}

func TestParseDayErrors(t *testing.T) {
	for text, want := range map[string]string{
		"2019-02-29":  `"2019-02-29" is not a day: February 2019 has 28 days`,
		"2019-13-01":  "months run from 1 to 12",
		"2019-01-00":  "start at 1",
		"1899-12-31":  "years run from 1900 to 2199",
		"22000101":    "years run from 1900 to 2199",
		"":            "YYYY-MM-DD",
		"2019-01":     "YYYY-MM-DD",
		"2019-01/01":  "YYYY-MM-DD",
		"01/02/2019":  "YYYY-MM-DD",
		"x2019-01-01": "YYYY-MM-DD",

		strings.Repeat("9", 1000): `9…" is not a day`,
	} {
		if _, err := ParseDay(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseDay(%q) gave %v, want %q", text, err, want)
		}
	}
}

func TestParsePeriod(t *testing.T) {
	for text, want := range map[string]string{
		"2019-01-05": "2019-01-05",
		"2020-02":    "2020-02-01..2020-02-29",
		"2019/2":     "2019-02-01..2019-02-28",
		"2019":       "2019-01-01..2019-12-31",
		"2019-W01":   "2018-12-31..2019-01-06",
		"2019w3":     "2019-01-14..2019-01-20",
		"2020-W53":   "2020-12-28..2021-01-03",
	} {
		if got, err := ParsePeriod(text); err != nil || got.String() != want {
			t.Errorf("ParsePeriod(%q) = %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestParsePeriodErrors(t *testing.T) {
	for text, want := range map[string]string{
		"2019-04-31": "April 2019 has 30 days",
		"2019-13":    "months run from 1 to 12",
		"2200":       "years run from 1900 to 2199",
		"1899-W01":   "years run from 1900 to 2199",
		"2019-W53":   "W01 to W52",
		"2019-W00":   "W01 to W52",
		"201901":     "is not a date",
		"20x9-01":    "is not a date",
		"2019-Q1":    "is not a date",
	} {
		if _, err := ParsePeriod(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParsePeriod(%q) gave %v, want %q", text, err, want)
		}
	}
}
