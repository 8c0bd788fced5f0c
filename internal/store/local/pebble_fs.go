package local

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rollcall/rollcall/internal/store"
)

// pebbleFS adjusts how Pebble makes and reads its logs and manifests.
type pebbleFS struct{ vfs.FS }

// Open refuses a damaged log or manifest, which Pebble would take for a shorter one.
func (p pebbleFS) Open(name string, opts ...vfs.OpenOption) (vfs.File, error) {
	findDamage := manifestDamage
	if digits, isLog := strings.CutSuffix(p.PathBase(name), ".log"); isLog {
		number, _ := strconv.ParseUint(digits, 10, 64)
		findDamage = func(data []byte) (int, bool) { return logDamage(data, uint32(number)) }
	} else if !strings.HasPrefix(p.PathBase(name), "MANIFEST-") {
		return p.FS.Open(name, opts...)
	}
	info, err := p.Stat(name)
	if err != nil {
		return nil, err
	}
	data := make([]byte, info.Size())
	if err := readFile(p.FS, name, func(r io.Reader) error { _, err := io.ReadFull(r, data); return err }); err != nil {
		return nil, err
	}
	if at, damaged := findDamage(data); damaged {
		return nil, fmt.Errorf("%w: %s fails its checksum at byte %d", store.ErrCorrupt, name, at)
	}
	return p.FS.Open(name, opts...)
}

func (p pebbleFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	// A new manifest's name must be durable before the marker that points to it.
	// Pebble syncs both at once, which is enough only on a file system that keeps
	// their order through a power loss.
	if strings.HasPrefix(p.PathBase(name), "marker.") {
		if err := syncDirectory(p.FS, p.PathDir(name)); err != nil {
			return nil, err
		}
	}
	file, err := p.FS.Create(name, category)
	if err == nil && strings.HasSuffix(name, ".log") {
		file = &paddedLog{File: file}
	}
	return file, err
}

// paddedLog writes zeros ahead of a new log. A sync that overwrites them has no
// file size or extent to record, and takes a little over half as long. Pebble
// gains the same from recycling logs, but only after it has filled several, and
// it reads zeros as the end of a log.
type paddedLog struct {
	vfs.File
	written, padded int64
	smallWrites     int
}

const (
	logPadding = 256 << 10
	// A write of over maxSmallWrite costs more to pad than its sync saves.
	maxSmallWrite = 16 << 10
	// smallWritesToPad keeps a command that writes once from paying for padding.
	smallWritesToPad = 8
)

var zeros [logPadding]byte

func (l *paddedLog) Write(p []byte) (int, error) {
	n, err := l.File.Write(p)
	l.written += int64(n)
	if l.smallWrites++; len(p) > maxSmallWrite {
		l.smallWrites = 0
	}
	if err == nil && l.written > l.padded && l.smallWrites >= smallWritesToPad {
		l.padded = l.written + logPadding
		_, _ = l.WriteAt(zeros[:], l.written) // Without padding, syncs are only slower.
	}
	return n, err
}
