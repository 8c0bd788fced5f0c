// Package calendar owns days: their arithmetic, the windows they form, how
// people write them, and how a Redis key such as login:2019-01-01 spells one.
//
// A Day has no time zone, and nothing here reads the clock.
package calendar
