package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
)

const standardOutput = "-"

// exportFormats has each value of --format, which is also an ending of a file's name.
var exportFormats = map[string]rollcall.ExportFormat{
	"csv": rollcall.ExportCSV, "parquet": rollcall.ExportParquet,
	"jsonl": rollcall.ExportJSONLines, "ndjson": rollcall.ExportJSONLines, "json": rollcall.ExportJSONLines,
}

// A fileExport is an export to a file, as the command line asks for it.
type fileExport struct {
	path, format string
	replace      bool
}

// addFileExport adds the flags of an export to a file, and returns the function that does it.
func (a *app) addFileExport(cmd *cobra.Command) func(ctx context.Context, path string, names []string) error {
	format := cmd.Flags().String("format", "", "`FORMAT` of the file: csv, jsonl or parquet (default: by its name, and csv for -)")
	replace := cmd.Flags().Bool("replace", false, "overwrite what is at the destination")
	completeFlag(cmd, "format", "csv", "jsonl", "parquet")
	return func(ctx context.Context, path string, names []string) error {
		return a.exportFile(ctx, fileExport{path, *format, *replace}, names)
	}
}

func (a *app) exportFile(ctx context.Context, to fileExport, names []string) error {
	format, err := to.chooseFormat()
	if err != nil {
		return err
	}
	var summary rollcall.ExportSummary
	write := func(w io.Writer) error {
		return a.useExisting(ctx, func(db api.Database) (err error) {
			summary, err = db.Export(ctx, w, format, names...)
			return err
		})
	}
	if to.path != standardOutput {
		err = to.create(write)
	} else if format == rollcall.ExportParquet && a.out.terminal {
		err = errBinaryOutput
	} else if err = write(a.out.w); isClosedPipe(err) {
		return nil
	}
	if err != nil {
		return err
	}
	say(fmt.Sprintf("Exported %s and %s in %s %s.", english.Plural(summary.Events, "event", ""), english.Plural(summary.Segments, "segment", ""),
		humanize.Comma(int64(summary.Rows)), english.PluralWord(int(summary.Rows), "row", "")))
	if summary.OtherKeys > 0 {
		say(fmt.Sprintf("Left out %s of other types (strings, lists, HyperLogLogs). `rollcall backup` copies everything.", english.Plural(summary.OtherKeys, "key", "")))
	}
	return nil
}

var errBinaryOutput = errors.New("this format is binary, and standard output is a terminal: redirect it to a file")

func (e fileExport) chooseFormat() (rollcall.ExportFormat, error) {
	plainName := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(e.path), ".gz"), ".zst")
	if e.path == standardOutput {
		plainName = ".csv"
	}
	if format, known := exportFormats[cmp.Or(e.format, strings.TrimPrefix(filepath.Ext(plainName), "."))]; known {
		return format, nil
	}
	if e.format != "" {
		return "", fmt.Errorf("--format %q: give csv, jsonl or parquet", e.format)
	}
	return "", fmt.Errorf("the destination %q does not end in .csv, .jsonl or .parquet; give --format, or - for standard output", e.path)
}

// create gives the file its name only once it is whole.
func (e fileExport) create(write func(io.Writer) error) error {
	if info, err := os.Lstat(e.path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is there already, and is not a plain file; give another name, or - for standard output", e.path)
	} else if err == nil && !e.replace {
		return e.errExists()
	}
	partial := filepath.Join(filepath.Dir(e.path), ".rollcall-export-"+rand.Text())
	file, err := createNew(partial)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", e.path, errors.Unwrap(err))
	}
	if err = cmp.Or(e.compressed(file, write), file.Sync(), file.Close()); err == nil {
		err = e.publish(partial)
	}
	if err != nil {
		_ = os.Remove(partial) // The first failure is the one to report.
	}
	return err
}

func (e fileExport) publish(partial string) error {
	if !e.replace {
		// Someone may have taken the name during the export.
		placeholder, err := createNew(e.path)
		if errors.Is(err, fs.ErrExist) {
			return e.errExists()
		}
		if err != nil {
			return err
		}
		_ = placeholder.Close() // Nothing was written.
	}
	return os.Rename(partial, e.path)
}

func createNew(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

func (e fileExport) errExists() error {
	return fmt.Errorf("%s already exists; give --replace to overwrite it", e.path)
}

// compressed applies the compression that the file's name calls for.
func (e fileExport) compressed(file io.Writer, write func(io.Writer) error) (err error) {
	var w io.WriteCloser
	switch strings.ToLower(filepath.Ext(e.path)) {
	case ".gz":
		w = gzip.NewWriter(file)
	case ".zst":
		if w, err = zstd.NewWriter(file); err != nil {
			return err
		}
	default:
		return write(file)
	}
	return cmp.Or(write(w), w.Close())
}
