package rollcall

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/internal/bitmap"
	"github.com/rollcall/rollcall/internal/store"
)

// walk is a random sequence of operations on a database and on the model.
type walk struct {
	*fixture
	r     *rand.Rand
	model *model
}

func TestRandomOperationsMatchTheModel(t *testing.T) {
	if want := os.Getenv("ROLLCALL_TEST_KERNEL_BELOW"); want != "" && bitmap.KernelName() == want {
		t.Fatalf("the %s kernels are still on", want)
	}
	seeds, _ := strconv.Atoi(os.Getenv("ROLLCALL_TEST_SEEDS"))
	for seed := range max(seeds, 2) {
		memory := []int64{1 << 30, tinyMemory}[seed%2]
		t.Run(fmt.Sprintf("seed %d, %d bytes", seed, memory), func(t *testing.T) {
			t.Parallel()
			w := walk{newFixture(t, memory), rand.New(rand.NewPCG(uint64(seed), 0)), newModel()}
			w.load()
			for range 250 {
				w.step()
				for range w.r.IntN(4) {
					w.ask()
				}
			}
		})
	}
}

func TestEachKernelTurnedOff(t *testing.T) {
	settings := map[string]string{"avx512": "cpu.avx512f=off", "avx2": "cpu.avx2=off"}
	if runtime.GOARCH != "amd64" {
		settings = map[string]string{"avx2": ""} // There are only the plain kernels.
	}
	for kernel, setting := range settings {
		t.Run(kernel, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestRandomOperationsMatchTheModel$/^seed_0")
			cmd.Env = append(os.Environ(), "GODEBUG="+setting, "ROLLCALL_TEST_KERNEL_BELOW="+kernel)
			if output, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(output), "no tests") {
				t.Fatalf("%v\n%s", err, output)
			}
		})
	}
}

// randomDay favours a few weeks across a run of every level, and strays further now and then.
func (w *walk) randomDay() Day {
	const center = 18 * 1024
	if w.r.IntN(12) == 0 {
		return center + Day(w.r.IntN(5)-3)*333
	}
	return center - 30 + Day(w.r.IntN(50))
}

func (w *walk) randomSet() Set {
	if w.r.IntN(8) == 0 {
		return Segment([]string{"vip", "country:cn"}[w.r.IntN(2)])
	}
	return EventDay([]string{"login", "login", "login", "buy"}[w.r.IntN(4)], w.randomDay())
}

// randomIDs mixes a crowded block, thin ones, far shards and text.
func (w *walk) randomIDs() []string {
	ids := make([]string, []int{1, 3, 40, 700}[w.r.IntN(4)])
	for i := range ids {
		switch n := w.r.Uint64N(40); w.r.IntN(10) {
		case 0:
			ids[i] = fmt.Sprint("user-", n)
		case 1:
			ids[i] = strconv.FormatUint(n*n*n<<21, 10)
		case 3: // regulars, for every(…) to find
			ids[i] = strconv.Itoa(w.r.IntN(5))
		case 2:
			ids[i] = strconv.FormatUint(n<<15, 10)
		default:
			ids[i] = strconv.Itoa(w.r.IntN(1500))
		}
	}
	return ids
}

func (w *walk) step() {
	ctx := w.t.Context()
	switch op := w.r.IntN(100); {
	case op < 45:
		set, ids := w.randomSet(), w.randomIDs()
		w.requireChanged(w.model.add(set, ids))(w.db.change(ctx, set, userList{texts: ids}, true))
	case op < 68:
		set, ids := w.randomSet(), w.randomIDs()
		from := w.model.events[set.name][set.day]
		if !set.dated {
			from = w.model.segments[set.name]
		}
		w.requireChanged(from.remove(ids))(w.db.change(ctx, set, userList{texts: ids}, false))
	case op < 72:
		w.load()
	case op < 75:
		w.dropDay()
	case op < 77:
		w.expireOldestDay()
	case op < 79:
		w.writeAnotherSpelling()
	case op < 81:
		text, want := w.model.randomQuery(w.r, w.randomDay, 1)
		_, err := w.db.Save(ctx, "saved", text, true)
		must(w.t, err)
		w.model.segments["saved"] = maps.Clone(want)
	case op < 94:
		must(w.t, w.db.UpdateIndexes(ctx, "login", "buy"))
	case op < 96:
		w.requireSound()
	case op < 98:
		w.reopen()
	default:
		w.crash()
	}
}

func (w *walk) requireChanged(want int) func(int, error) {
	return func(got int, err error) {
		w.t.Helper()
		if err != nil || got != want {
			w.t.Fatalf("changed %d users (error %v), want %d", got, err, want)
		}
	}
}

func (w *walk) load() {
	loader, want := w.db.NewLoader(), 0
	for range 12 {
		set, ids := w.randomSet(), w.randomIDs()
		must(w.t, loader.Add(set, ids...))
		want += w.model.add(set, ids)
	}
	loaded, err := loader.Commit(w.t.Context())
	if err != nil || loaded.Added < uint64(want) { // More, if a day has two spellings.
		w.t.Fatalf("loaded %d users (error %v), want %d", loaded.Added, err, want)
	}
}

func (w *walk) dropDay() {
	days, day := w.model.events["login"], w.randomDay()
	if len(days) > 1 {
		dropped, err := w.db.DropDay(w.t.Context(), "login", day)
		if err != nil || dropped != (days[day] != nil) {
			w.t.Fatalf("dropping %v gave %v, %v", day, dropped, err)
		}
		delete(days, day)
	}
}

func (w *walk) expireOldestDay() {
	days := w.model.events["login"]
	if len(days) < 2 {
		return
	}
	oldest := slices.Min(slices.Collect(maps.Keys(days)))
	must(w.t, w.db.store.Update(func(tx store.Writer) error {
		for _, key := range w.db.keysOf(tx, EventDay("login", oldest)) {
			tx.SetDeadline(key, tx.Now().UnixMilli()+1)
		}
		return nil
	}))
	w.now.Add(int64(time.Second))
	if w.model.before["login"] == nil {
		w.model.before["login"] = users{}
	}
	maps.Copy(w.model.before["login"], days[oldest])
	delete(days, oldest)
}

func (w *walk) writeAnotherSpelling() {
	day, ids := w.randomDay(), w.randomIDs()
	_, err := w.db.AddToSegment(w.t.Context(), "login_"+strings.ReplaceAll(day.String(), "-", ""), ids...)
	must(w.t, err)
	w.model.add(EventDay("login", day), ids)
}

func (w *walk) ask() {
	ctx := w.t.Context()
	text, want := w.model.randomQuery(w.r, w.randomDay, w.r.IntN(3))
	if got := w.count(text); got != uint64(len(want)) {
		w.t.Fatalf("%s counts %d, want %d", text, got, len(want))
	}
	if w.r.IntN(3) == 0 && !slices.Equal(slices.Sorted(slices.Values(w.users(text))), want.sorted()) {
		w.t.Fatalf("%s lists other users", text)
	}
	user := w.randomIDs()[0]
	if got, err := w.db.Has(ctx, text, user); err != nil || got != want[user] {
		w.t.Fatalf("%s has %s: %v (error %v), want %v", text, user, got, err, want[user])
	}
}
