//go:build !chromium

package main

// dashboardRows need a browser, and so the build tag that "make bench" sets.
func dashboardRows() []row { return nil }
