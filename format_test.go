package rollcall

import (
	"archive/zip"
	"os"
	"slices"
	"testing"

	"github.com/rollcall/rollcall/internal/store"
)

// TestOpensFormat1 opens a directory that must open whole in every release, so
// the file is never made again. It has indexes, a trimmed day and each kind of
// key, and its server was killed with a transaction still in the log.
func TestOpensFormat1(t *testing.T) {
	archive, err := zip.OpenReader("testdata/format1.zip")
	must(t, err)
	defer func() { must(t, archive.Close()) }()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, archive))
	db, err := Open(dir, Options{MustExist: true})
	must(t, err)
	defer func() { must(t, db.Close()) }()
	f := &fixture{t: t, db: db}

	for query, want := range map[string]uint64{
		"login[..]":                            4979,
		"login[2019-01-05..2019-01-16]":        3603,
		"every(login[2019-01-02..2019-01-06])": 100,
		"both":                                 3999,
		"checkins":                             1,
	} {
		if got := f.count(query); got != want {
			t.Errorf("%s counts %d, want %d", query, got, want)
		}
	}
	if got := f.users("first(login[..])"); !slices.Equal(got, []string{"1", "ada", "007", "grace"}) {
		t.Errorf("the users who are not remembered are %q", got)
	}
	if zone := db.Config().TimeZone.String(); zone != "Asia/Shanghai" {
		t.Errorf("the time zone is %s", zone)
	}
	must(t, db.store.Update(func(w store.Writer) error {
		tx := db.keyspace.In(w, db.space)
		jobs, err := tx.List("jobs")
		must(t, err)
		if last, _ := jobs.Index(-1); jobs.Len() != 499 || string(last) != "job-500" {
			t.Errorf("the list has %d items, up to %q", jobs.Len(), last)
		}
		if visitors, err := tx.PFCount([]string{"uv:2019-01-01"}, false); visitors != 503 || err != nil {
			t.Errorf("the HyperLogLog counts %d (error %v)", visitors, err)
		}
		if text := db.space.Key("text"); string(w.Bytes(text)) != "hello" || w.Info(text).Deadline != 7_000_000_000_000 {
			t.Errorf("the text is %q, with %+v", w.Bytes(text), w.Info(text))
		}
		if !w.HasBit(store.Database(3).Key("buy:2019-01-01"), store.FirstTextOffset) {
			t.Error("database 3 has lost its user")
		}
		return nil
	}))
	f.requireSound()
}
