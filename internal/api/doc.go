// Package api is what the command line, the HTTP server and its client agree on:
// the calls of a [Database], and their parameters, results and problems as they travel.
//
// The tags of these types make the OpenAPI document, so their names are fixed.
package api

// Prefix begins the path of every endpoint.
const Prefix = "/api/v1"
