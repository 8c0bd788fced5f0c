package rollcall

import (
	"strings"
	"sync"
	"testing"
)

func TestACopyNoticesADeletion(t *testing.T) {
	f := newFixture(t, 64<<20)
	_, err := f.db.AddToSegment(t.Context(), "vip", "1")
	must(t, err)
	drop := sync.OnceFunc(func() {
		_, err := f.db.DropSegment(t.Context(), "vip")
		must(t, err)
	})
	ctx := WithProgress(t.Context(), func(p Progress) {
		if p.Done > 0 {
			drop()
		}
	})
	if _, err := f.db.CopyTo(ctx, "/copy", f.options()); err == nil || !strings.Contains(err.Error(), "written during the copy") {
		t.Fatalf("the copy gave %v", err)
	}
	if copied, err := f.db.CopyTo(t.Context(), "/copy", f.options()); err != nil || copied.Keys != 0 {
		t.Errorf("copying again gave %+v (error %v)", copied, err)
	}
}
