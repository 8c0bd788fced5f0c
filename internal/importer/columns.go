package importer

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A role is a column that can be found by its name. Names are in folded form.
type role struct {
	noun, flag string
	usual      []string
	// endings are tried when no column has a usual name, and so are usual names inside a nested field.
	endings []string
}

// A bare "id" is not among the names, because it is most often the row's own.
var userRole = role{
	noun: "user", flag: "--user",
	usual: strings.Fields(`userid uid user distinctid customerid custid memberid visitorid playerid
		用户id 用户 用户编号 会员id 客户id`),
	endings: strings.Fields(`userid useruuid userpseudoid username customer accountid clientid personid
		subscriberid anonymousid deviceid openid 用户名`),
}

var timeRole = role{
	noun: "time", flag: "--time",
	usual: strings.Fields(`timestamp time date datetime day ts dt eventtime eventdate eventtimestamp
		时间 日期 时间戳`),
	endings: strings.Fields(`timestamp time date edat timeutc timestamputc timestampms 时间 日期`),
}

// candidates returns the columns whose names fit the role best, among those that pass the filter.
func (r role) candidates(names []string, filter func(column int) bool) []int {
	var usual, similar []int
	for i, name := range names {
		folded, innermost := fold(name), fold(name[strings.LastIndexByte(name, '.')+1:])
		endsWith := func(ending string) bool { return strings.HasSuffix(folded, ending) }
		if slices.Contains(r.usual, folded) && filter(i) {
			usual = append(usual, i)
		} else if (slices.Contains(r.usual, innermost) || slices.ContainsFunc(r.endings, endsWith)) && filter(i) {
			similar = append(similar, i)
		}
	}
	if len(usual) > 0 {
		return usual
	}
	return similar
}

// isNamedIn reports whether one of names is the given one, or fits the role.
func (r role) isNamedIn(names []string, given string) bool {
	return len(r.candidates(names, everyColumn)) > 0 || !isPosition(given) && len(columnsCalled(names, given)) > 0
}

func everyColumn(int) bool { return true }

// fold removes what does not tell two names apart: case, width, spacing and quotes.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("_-.\"'`#$@\ufeff", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(name))
}

// columnsCalled returns the columns that match name most closely.
func columnsCalled(names []string, name string) []int {
	if name == "" {
		return nil
	}
	for _, form := range []func(string) string{trim, strings.ToLower, fold} {
		var found []int
		for i := range names {
			if form(names[i]) == form(name) {
				found = append(found, i)
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func isPosition(given string) bool {
	digits, rest := cutDigits(given)
	return digits != "" && rest == ""
}

// A columnSet is the columns that a file offers.
type columnSet struct {
	header []string // nil if the file has none
	first  []string // the first data row, which stands in for a missing header
}

// name returns a column's header as written, or a name made from its position.
func (c columnSet) name(column int) string {
	if column < len(c.header) && c.header[column] != "" {
		return c.header[column]
	}
	return "column" + strconv.Itoa(column+1)
}

// find returns the given column or, if none is given, the one that fits the
// role. Where several names fit, those that pass the filter are preferred.
func (c columnSet) find(r role, given string, filter func(column int) bool) (int, error) {
	if given != "" {
		return c.lookUp(r.flag, given)
	}
	if c.header == nil {
		return 0, errors.New("give --user and --time as positions from 1")
	}
	found := r.candidates(c.header, filter)
	if len(found) == 0 {
		found = r.candidates(c.header, everyColumn)
	}
	switch len(found) {
	case 0:
		return 0, fmt.Errorf("no column has a usual name for the %s; choose one with %s", r.noun, r.flag)
	case 1:
		return found[0], nil
	}
	return 0, fmt.Errorf("both %s and %s could be the %s; choose one with %s",
		quote(c.header[found[0]]), quote(c.header[found[1]]), r.noun, r.flag)
}

// lookUp returns the column that a flag gives by name or position.
func (c columnSet) lookUp(flag, given string) (int, error) {
	if isPosition(given) {
		position, err := strconv.Atoi(given)
		if err != nil || position < 1 || position > max(len(c.header), len(c.first)) {
			return 0, fmt.Errorf("%s %s: there is no column at that position", flag, given)
		}
		return position - 1, nil
	}
	switch found := columnsCalled(c.header, given); len(found) {
	case 0:
		return 0, fmt.Errorf("%s %s: no column has that name; give a name or a position from 1", flag, quote(given))
	case 1:
		return found[0], nil
	}
	return 0, fmt.Errorf("%s %s: several columns have that name; give a position from 1", flag, quote(given))
}

// describe lists the columns, for a user who has to choose among them.
func (c columnSet) describe() string {
	switch {
	case c.header == nil:
		return "The file has no header, and its first row is: " + listFields(c.first)
	case slices.ContainsFunc(c.header, isMisdecoded):
		return "The header is " + errEncoding.Error()
	}
	return "The columns are: " + listFields(c.header)
}
