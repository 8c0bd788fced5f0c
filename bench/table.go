package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// writeTable writes nothing if there are no results.
func writeTable(out io.Writer, cfg config, results []result) error {
	if len(results) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s\n\n", cfg)
	fmt.Fprintln(table, "WORKLOAD\tROW\tWORK\tROLLCALL\tREDIS\tRATIO\tTARGET\tRESULT\tDETAIL")
	met, targets := 0, 0
	for _, r := range results {
		fmt.Fprintln(table, strings.Join(r.cells(), "\t"))
		if r.target.isSet() {
			targets++
		}
		if r.target.metBy(r.outcome) {
			met++
		}
	}
	fmt.Fprintf(table, "\n%d of %d targets met\n", met, targets)
	return table.Flush()
}

func (r result) cells() []string {
	baseline := r.baseline.String()
	if r.baselineName != "" {
		baseline = fmt.Sprintf("(%s: %s)", r.baselineName, baseline)
	}
	unit := r.rollcall.unit
	return []string{
		r.workload, r.row, r.work, r.rollcall.String(), baseline,
		unit.describe(r.rollcall.advantageOver(r.baseline)), r.target.describe(unit), r.verdict(), r.detail,
	}
}

func (r result) verdict() string {
	switch {
	case !r.target.isSet():
		return "shown"
	case r.target.metBy(r.outcome):
		return "met"
	default:
		return "MISSED"
	}
}
