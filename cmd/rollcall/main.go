// Rollcall records which users did what on which day, and counts them exactly
// over any window. Run "rollcall help" for its commands.
package main

import (
	"os"

	"github.com/rollcall/rollcall/internal/cli"
)

func main() { os.Exit(cli.Main()) }
