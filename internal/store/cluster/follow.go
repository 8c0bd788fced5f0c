package cluster

import (
	"errors"
	"slices"

	"github.com/rollcall/rollcall/internal/store"
)

// unknown is past any position or fold, so the log answers with its own.
const unknown = 1 << 50

var errAstray = errors.New("the log does not go on from this process's view")

// follow brings the view up to the end of the log, and reports whether it got the lock.
func (s *Store) follow(lock bool) (locked bool, err error) {
	s.mu.Lock()
	stale, at, m := s.stale, s.position, s.manifest
	oldest := s.holds.oldest(m.folds)
	s.mu.Unlock()
	if stale {
		return s.reload(oldest, lock)
	}
	news, err := s.log.follow(at.entries, m.name, oldest, lock)
	s.mu.Lock()
	if err == nil && news.continues(at) {
		// Reloading mends whatever went wrong here, or meets it again.
		stale = s.take(&news, s.tellForeign) != nil
	} else {
		stale = true
	}
	s.stale = stale
	s.mu.Unlock()
	if stale && err == nil {
		return s.reload(oldest, lock)
	}
	return news.locked, err
}

// reload forgets all that this process knew of the store, except blobs, and reads it again.
func (s *Store) reload(oldestFold uint64, lock bool) (locked bool, err error) {
	for newestID := uint64(0); ; {
		// Work that needs no round trip goes on while this waits for a cluster that is away.
		news, err := s.log.follow(unknown, "unknown", oldestFold, lock)
		if err != nil {
			return false, err
		}
		s.mu.Lock()
		err = s.restart(&news)
		version, ids := s.view.version, s.ids
		s.mu.Unlock()
		if err != nil {
			return false, err
		}
		// Ids from past the log's end come from a fold that has just run, unless they were there before the log was read.
		if newestID > version {
			err = ids.rewind(version, newestID)
		} else if newestID, err = ids.newest(); newestID > version {
			continue
		}
		s.mu.Lock()
		// Whoever hears this reads the settings again, which would go on for ever while reloading fails.
		if s.stale = err != nil; !s.stale {
			s.tell(store.Change{Key: store.Settings.Key(""), Cleared: true})
		}
		s.mu.Unlock()
		return news.locked, err
	}
}

// restart makes the view from news that begins at a manifest.
func (s *Store) restart(news *news) (err error) {
	for db := range store.Databases {
		s.tell(store.Change{Key: store.Database(db).Key(""), Cleared: true, Replaced: true})
	}
	s.private, s.pending = private{}, batch{}
	s.ids = newIDTable(s.router, s.Prefix, news.database, s.Memory)
	if s.manifest, err = decodeManifest(news.manifestName, news.manifest); err != nil {
		return err
	}
	s.entries, s.position.entries, s.view = nil, news.after, s.newView(s.manifest)
	s.backlog.Store(0)
	return s.take(news, unwitnessed)
}

// take applies news that continues the view.
func (s *Store) take(news *news, tell witness) error {
	for _, data := range news.entries {
		e, err := s.blobs.decodeEntry(data)
		if err == nil && s.private.yieldTo(e.ops) {
			err = s.rebuild()
		}
		if err == nil {
			err = s.view.applyAll(e.ops, tell)
		}
		if err != nil {
			return err
		}
		s.keep(e)
	}
	s.position, s.chores = position{news.after + uint64(len(news.entries)), news.last}, news.chores
	if news.manifestName == s.manifest.name {
		return nil
	}
	m, err := decodeManifest(news.manifestName, news.manifest)
	if err != nil {
		return err
	}
	if m.folds <= s.manifest.folds || m.base < s.manifest.base || m.base > s.position.entries {
		return errAstray
	}
	folded := s.entries[:m.base-s.manifest.base]
	for _, e := range folded {
		s.backlog.Add(-int64(e.bytes))
	}
	s.manifest, s.entries = m, slices.Clone(s.entries[len(folded):])
	return s.rebuild()
}

// keep notes an entry that is in the log and in the view.
func (s *Store) keep(e entry) {
	if s.entries = append(s.entries, e); s.backlog.Add(int64(e.bytes)) >= minFoldBytes {
		signal(s.wantsFold)
	}
}

// tellForeign also reports the indexes and settings that another process wrote.
func (s *Store) tellForeign(change store.Change, _ store.Info) {
	if space := change.Key.Space; space.IsObserved() || space.IsDerived() || space == store.Settings {
		s.tell(change)
	}
}

// replay applies the entries after a manifest to its view.
func (v *view) replay(entries []entry) error {
	for _, e := range entries {
		if err := v.applyAll(e.ops, unwitnessed); err != nil {
			return err
		}
	}
	return nil
}

// rebuild makes the view again, with the same keys.
func (s *Store) rebuild() error {
	s.view = s.newView(s.manifest)
	if err := s.view.replay(s.entries); err != nil {
		return err
	}
	return s.view.applyAll(s.private.ops(), unwitnessed)
}
