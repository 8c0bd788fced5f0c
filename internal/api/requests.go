package api

import "github.com/rollcall/rollcall"

// TrackRequest changes one day of an event.
type TrackRequest struct {
	Event string  `json:"event" example:"login"`
	Day   string  `json:"day,omitempty" doc:"A date, today or yesterday (today unless it is set)" example:"2019-01-31"`
	Users UserIDs `json:"users"`
}

// SaveRequest stores a query's users as a segment.
type SaveRequest struct {
	Name    string `json:"name" example:"dormant"`
	Query   string `json:"query" example:"login[..] and not login[last 30d]"`
	Replace bool   `json:"replace,omitempty" doc:"Overwrite a key of that name"`
}

// MembersRequest changes who is in a segment.
type MembersRequest struct {
	Name  string  `json:"name" example:"vip"`
	Users UserIDs `json:"users"`
}

// ForgetRequest erases a user.
type ForgetRequest struct {
	User   string   `json:"user"`
	Names  []string `json:"names,omitempty" doc:"Events and segments that Redis commands filled, and whose bits are users"`
	DryRun bool     `json:"dry_run,omitempty" doc:"Say what would happen, and change nothing"`
}

// TrimRequest drops an event's old days.
type TrimRequest struct {
	Event  string `json:"event"`
	Before string `json:"before" doc:"The first day to keep: a date, today or yesterday"`
}

// IndexRequest waits for the indexes of some events.
type IndexRequest struct {
	Events []string `json:"events"`
}

// A RedisRequest copies keys from a Redis or to one.
type RedisRequest struct {
	URL string `json:"url"`
	// Options has no TLS, which cannot travel.
	Options rollcall.RedisOptions `json:"options"`
	// Authorities are the PEM certificates to trust instead of the system's.
	Authorities []byte `json:"authorities,omitempty"`
}
