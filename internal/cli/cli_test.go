package cli

import (
	"errors"
	"os"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/store"
)

// TestMain puts this binary on the path as rollcall.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"rollcall": func() {
		transcript := os.Getenv(transcriptEnv)
		if transcript == "" {
			os.Exit(Main())
		}
		status, err := transcribe(transcript)
		if err != nil {
			panic(err)
		}
		os.Exit(status)
	}})
}

func TestScripts(t *testing.T) { runBothWays(t, "testdata", func(*testing.T) []string { return nil }) }

func runScripts(t *testing.T, dir string, env ...string) {
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"redis": writeAsRedis},
		Setup: func(e *testscript.Env) error {
			e.Vars = append(append(e.Vars, "TZ=UTC"), env...)
			return nil
		},
	})
}

// writeAsRedis runs "redis setbit KEY OFFSET..." or "redis pfadd KEY ELEMENT..." on the script's directory.
func writeAsRedis(ts *testscript.TestScript, _ bool, args []string) {
	db, err := rollcall.Open(ts.MkAbs("rollcall-data"), rollcall.Options{})
	ts.Check(err)
	err = db.Keyspace().Store.Update(func(w store.Writer) (err error) {
		tx := db.Keyspace().In(w, store.Database(0))
		for _, arg := range args[2:] {
			if args[0] == "pfadd" {
				_, err = tx.PFAdd(args[1], [][]byte{[]byte(arg)})
			} else if offset, parseErr := strconv.ParseUint(arg, 10, 32); parseErr != nil {
				err = parseErr
			} else {
				_, err = tx.SetBit(args[1], offset, true)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	ts.Check(errors.Join(err, db.Close()))
}
