package main

// A target is what a row must achieve: an advantage over its baseline, or else
// a figure of its own. The zero target is that of a row which is only shown.
type target struct {
	advantage float64
	bound     figure
}

func timesBetter(n float64) target      { return target{advantage: n} }
func atMostTimesWorse(n float64) target { return target{advantage: 1 / n} }
func asGoodAs(bound figure) target      { return target{bound: bound} }

// unchanged is the target of work that should cost the same as its baseline,
// with room for the noise in timing a few microseconds.
var unchanged = atMostTimesWorse(1.5)

func (t target) isSet() bool {
	return t != target{}
}

func (t target) metBy(o outcome) bool {
	switch {
	case o.fellShort || !t.isSet():
		return false
	case t.advantage == 0:
		return o.rollcall.advantageOver(t.bound) >= 1
	default:
		return o.rollcall.advantageOver(o.baseline) >= t.advantage
	}
}

// describe puts the target for figures of the given unit into words.
func (t target) describe(u *unit) string {
	switch {
	case !t.isSet():
		return "none"
	case t.advantage == 1:
		return "no " + u.worse
	case t.advantage == 0 && u.moreIsBetter:
		return "at least " + t.bound.String()
	case t.advantage == 0:
		return "at most " + t.bound.String()
	case t.advantage < 1:
		return "at most " + u.describe(t.advantage)
	default:
		return u.describe(t.advantage)
	}
}
