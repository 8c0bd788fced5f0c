// Package browser drives headless Chromium, for the dashboard's tests and its benchmark.
// It needs the build tag chromium, so that no other build compiles the driver.
package browser
