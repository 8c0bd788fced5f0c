// Package timeline owns events: which dated keys make up each one, and the two
// indexes that make its windows fast.
//
// The gap table holds the number of distinct users of every window, so a plain
// count reads no bitmap. A user is in a window exactly once as "active on day
// d, and not since before the window began". Counting users by day and previous
// active day (their gaps) therefore gives every window's count by addition, and
// one flipped bit moves at most three of those numbers.
//
// Rollups are the union and the intersection of each aligned run of 4, 16, 64,
// 256 and 1,024 days, so that a few bitmaps stand for any window. Runs that reach
// the newest day have none, which keeps today's writes away from them.
//
// Together the indexes always describe one past state of the event, and record
// the version of each day in it. A write only notes that its day has changed.
// Whatever touches no changed day is answered from the indexes, and the rest
// from the days themselves, so an answer is never stale. Upkeep then brings the
// indexes forward: bit by bit after a few writes, and otherwise by counting
// again from the first changed day.
//
// An event costs nothing until it is first used. All state here is guarded by
// the store: it is read and written only inside transactions.
package timeline
