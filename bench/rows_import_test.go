//go:build redis

package main

import "strings"

func needsDuckDB(row string) bool { return strings.HasPrefix(row, "file-") && row != tenfoldRow }
