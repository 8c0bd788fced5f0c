package main

import (
	"context"
	"slices"
)

// A row is one piece of work that is measured on each workload, or else once.
type row struct {
	name         string // for the -rows flag
	work         string
	target       target
	sparseTarget target // if it differs

	// Exactly one of these is set.
	measure measurer      // leaves the workload on both sides as it found it
	alone   aloneMeasurer // needs no workload
}

type (
	measurer      func(context.Context, *fixture) (outcome, error)
	aloneMeasurer func(context.Context, *testbed) (outcome, error)
)

// noWorkload stands in the table for the workload of a row that has none.
const noWorkload = "-"

// workloadRows returns the rows in the order in which they run. Rows of one group
// may share state, so each workload gets rows of its own.
func workloadRows() []row {
	return slices.Concat(windowRows(), reportRows(), footprintRows(), servedRows(), httpRows(), dashboardRows(), writeRows(), startupRows(), clusterRows())
}

// aloneRows returns the rows that need no workload, in groups that share a testbed.
func aloneRows() [][]row {
	groups := slices.Collect(slices.Chunk(slices.Concat(commandRows(), recipeRows(), fileRows(), scaleRows()), 1))
	return append(groups, checkinRows(), prefixRows())
}

func rowNames() []string {
	var names []string
	for _, r := range slices.Concat(workloadRows(), slices.Concat(aloneRows()...)) {
		names = append(names, r.name)
	}
	return names
}

// An outcome is what a row measured.
type outcome struct {
	rollcall figure
	// baseline is Redis's figure, unless baselineName says whose it is.
	baseline     figure
	baselineName string
	detail       string // what a reader needs to interpret the figures
	// fellShort is set if Rollcall did not do all the work, whatever its figure.
	fellShort bool
}

// A result is one line of the table.
type result struct {
	outcome
	workload, row, work string
	target              target
}
