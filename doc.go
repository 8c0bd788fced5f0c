// Package rollcall records which users did what on which day, and counts them
// exactly over any window of days.
//
// A user is any text. A plain decimal below 2^36 is its own bit in a bitmap, as
// with Redis's SETBIT; any other id gets a bit from a stored dictionary. An
// event, such as "login", has one set of users for each calendar day. A
// segment, such as "vip", is a set of users with no date.
//
// A query describes a set of users:
//
//	login[2019-01-01..2019-01-05]     active on any of these days
//	login[last 30d] and vip           and also in a segment
//	every(login[2019-W03])            active on each day of an ISO week
//	atleast(3, login[last 7d])        active on three days or more
//	first(login[2019-01])             first ever active in January
//	login[..] and not login[2019..]   not seen since 2018
//
// Write with [DB.Track] as things happen, and in bulk with [DB.Import] or a
// [Loader]. Read with [DB.Count], [DB.Users] and [DB.Has].
//
// A write is on disk when it returns. A query sees every write that returned
// before it began, and one consistent state. A [DB] is safe for concurrent use,
// and one process at a time may open its directory. With [Connect], any number
// of processes share one database on a Redis cluster.
package rollcall
