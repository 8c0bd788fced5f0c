//go:build shareddata

package cli

import (
	"os"
	"path/filepath"
	"testing"
)

// TestSampleData checks public data sets against answers computed elsewhere.
// The files belong to their authors, so they are not in the repository.
func TestSampleData(t *testing.T) {
	dir := os.Getenv("ROLLCALL_SAMPLE_DATA")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join("..", "..", dir)
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		_, err = os.Stat(filepath.Join(dir, "relax-logins.csv"))
	}
	if err != nil {
		t.Fatalf("set ROLLCALL_SAMPLE_DATA to the sample files' directory, absolute or from the module's root: %v", err)
	}
	runScripts(t, filepath.Join("testdata", "samples"), "SAMPLES="+dir)
}
