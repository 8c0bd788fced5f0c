package local

import (
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rollcall/rollcall/internal/store"
	"github.com/rollcall/rollcall/internal/store/storetest"
)

func contents(t *testing.T, files vfs.FS, path string) (data []byte) {
	t.Helper()
	must(t, readFile(files, path, func(r io.Reader) (err error) { data, err = io.ReadAll(r); return err }))
	return data
}

func flip(t *testing.T, files vfs.FS, path string, at int, mask byte) {
	t.Helper()
	file, err := files.OpenReadWrite(path, vfs.WriteCategoryUnspecified)
	must(t, err)
	b := []byte{0}
	_, readErr := file.ReadAt(b, int64(at))
	_, err = file.WriteAt([]byte{b[0] ^ mask}, int64(at))
	must(t, errors.Join(readErr, err, file.Close()))
}

func storedFiles(t *testing.T, files vfs.FS) []string {
	names, err := listContents(files, "/db/"+pebbleDir)
	must(t, err)
	paths := []string{"/db/" + formatFile}
	for _, name := range names {
		paths = append(paths, "/db/"+pebbleDir+"/"+name)
	}
	return paths
}

func copyOf(files *vfs.MemFS) *vfs.MemFS {
	return files.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 100, RNG: rand.New(rand.NewPCG(0, 0))})
}

// readsRightOrFails returns the error of opening or reading. Wrong data fails the test.
func readsRightOrFails(t *testing.T, files vfs.FS, acknowledged, uncertain uint, damage string, details ...any) error {
	t.Helper()
	s, err := openOn(files)
	if err == nil {
		err = requireSteps(s, acknowledged, uncertain)
		_ = s.Close()
	}
	if errors.Is(err, errWrongData) {
		t.Errorf(damage+": %v", append(details, err)...)
	}
	return err
}

func TestFlippedByteIsNeverWrongData(t *testing.T) {
	t.Parallel()
	crashed, acknowledged := crashedScript(t)
	closed := vfs.NewCrashableMem()
	s, err := openOn(closed)
	must(t, err)
	runScript(s, func(_ int, _ uint, err error) { must(t, err) })
	must(t, s.Close())

	r := rand.New(rand.NewPCG(3, 4))
	// After a crash, nothing tells damage in the very last write from one that was cut short.
	for files, uncertain := range map[*vfs.MemFS]uint{closed: 0, crashed: 1 << (len(script) - 1)} {
		for _, path := range storedFiles(t, files) {
			// Headers, indexes and the latest writes are at the ends of a file.
			size := len(strings.TrimRight(string(contents(t, files, path)), "\x00"))
			for range min(size, 1600/sample(160)) {
				at := []int{r.IntN(size), r.IntN(min(size, 200)), size - 1 - r.IntN(min(size, 300))}[r.IntN(3)]
				damaged, mask := copyOf(files), []byte{1 << r.IntN(8), byte(1 + r.IntN(255))}[r.IntN(2)]
				flip(t, damaged, path, at, mask)
				_ = readsRightOrFails(t, damaged, acknowledged, uncertain, "%s with byte %d of %d flipped by %#x", path, at, size, mask)
			}
		}
	}
}

func TestMissingFileIsNeverWrongData(t *testing.T) {
	t.Parallel()
	files, acknowledged := crashedScript(t)
	for _, kind := range []string{formatFile, "MANIFEST-", "OPTIONS-", "marker.manifest", "marker.format", ".log", ".sst"} {
		damaged := copyOf(files)
		for _, path := range storedFiles(t, files) {
			if strings.Contains(path, kind) {
				must(t, damaged.Remove(path))
			}
		}
		_ = readsRightOrFails(t, damaged, acknowledged, 0, "without %s", kind)
	}
}

func TestDamageIsToldFromATornTail(t *testing.T) {
	t.Parallel()
	files, _ := crashedScript(t)
	for _, path := range storedFiles(t, files) {
		if !strings.Contains(path, "MANIFEST") {
			continue
		}
		data := contents(t, files, path)
		for at := range data {
			if _, damaged := manifestDamage(data[:at]); damaged {
				t.Errorf("%s cut at byte %d counts as damaged", path, at)
			}
			data[at] ^= 0x10
			if _, damaged := manifestDamage(data); !damaged {
				t.Errorf("%s with byte %d flipped counts as torn", path, at)
			}
			data[at] ^= 0x10
		}
	}
}

func TestSalvage(t *testing.T) {
	t.Parallel()
	for name, space := range map[string]store.Space{"an index": store.Database(0).Derived(), "a key": store.Database(2)} {
		t.Run(name, func(t *testing.T) {
			files, acknowledged := crashedScript(t)
			s, err := openOn(files)
			must(t, err)
			stage, key := s.NewStage(), space.Key("victim")
			noise, err := buildNoise(stage, 200)
			must(t, errors.Join(err, s.Update(func(tx store.Writer) error { tx.PutShards(key, noise); return nil })))
			must(t, s.Close())
			for _, path := range storedFiles(t, files) {
				if size := len(contents(t, files, path)); size>>17 == 200*8>>7 {
					flip(t, files, path, size/2, 1)
				}
			}

			s, err = openOn(files)
			must(t, err)
			var faults string
			_ = s.Check(t.Context(), func(fault string) { faults += fault })
			if !strings.Contains(faults, `key "victim"`) {
				t.Fatalf("the check found %q, want the key named", faults)
			}
			if err = s.Salvage(t.Context()); space.IsObserved() {
				if !errors.Is(err, store.ErrCorrupt) {
					t.Fatalf("got error %v, want %v", err, store.ErrCorrupt)
				}
				must(t, s.Update(func(tx store.Writer) error { tx.Delete(key); return nil }))
				err = s.Salvage(t.Context())
			}
			must(t, errors.Join(err, requireSteps(s, acknowledged, 0), runStep(s, 0)))
			storetest.RequireSound(t, s)
			requireAfterCrash(t, files.CrashClone(vfs.CrashCloneCfg{}), acknowledged, 0)
			must(t, errors.Join(s.Compact(t.Context()), s.Close()))
		})
	}
}
