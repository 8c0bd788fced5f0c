// Package report answers the questions that take many counts: series,
// retention, lifecycle, stickiness, funnels, and the days of one user. It owns
// their definitions, defaults and limits.
//
// A report is planned in one transaction, which fixes the state that it sees.
// Plain series and lifecycles are read there from the gap table, as far as that
// is current. The rest is counted afterwards, a shard at a time on all cores, in
// a pass over the days whose working space hardly grows with their number.
package report
