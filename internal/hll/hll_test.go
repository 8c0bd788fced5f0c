package hll

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"testing"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// stored returns value as a store would hold it after the editor's result.
func stored(e *Editor, value []byte) []byte {
	whole, patches := e.Result()
	if whole != nil {
		return slices.Clone(whole)
	}
	value = slices.Clone(value)
	for _, patch := range patches {
		copy(value[patch.At:], patch.Bytes)
	}
	return value
}

// filled returns a value with n consecutive numbers as its elements.
func filled(tb testing.TB, first, n int) []byte {
	var e Editor
	check(tb, e.Reset(New()))
	var element []byte
	for i := range n {
		element = strconv.AppendInt(element[:0], int64(first+i), 10)
		if _, err := e.Add(element); err != nil {
			tb.Fatal(err)
		}
	}
	return stored(&e, New())
}

// elementFor runs the hash backwards, to reach ranks that chance would not.
func elementFor(index int, rank uint8) []byte {
	multiplier := uint64(hashMultiplier)
	inverse := new(big.Int).ModInverse(new(big.Int).SetUint64(multiplier), new(big.Int).Lsh(big.NewInt(1), 64)).Uint64()
	h := uint64(index) | 1<<(indexBits+rank-1)
	word := foldHigh(foldHigh(h)*inverse)*inverse ^ hashSeed ^ 8*multiplier
	return binary.LittleEndian.AppendUint64(nil, foldHigh(word*inverse)*inverse)
}

func sparseWith(body ...byte) []byte { return append(New()[:HeaderSize], body...) }

// oddValues are malformed, or valid in ways that adding elements never produces.
func oddValues() [][]byte {
	dense := makeDense(New(), new(registers))
	values := [][]byte{
		{},
		New()[:HeaderSize-1],
		append([]byte("HYLX"), New()[4:]...),
		append([]byte("HYLL\x02"), New()[5:]...),
		append([]byte("HYLL\x01abc\x07\x00\x00\x00\x00\x00\x00\x00"), 0x7f, 0xfe),
		append([]byte("HYLL\x01abc\x07\x00\x00\x00\x00\x00\x00\x01"), 0x7f, 0xff),
		dense[:denseSize-1],
		append(slices.Clone(dense), 0),
		sparseWith(),
		sparseWith(0x5f, 0xff),
		sparseWith(0x7f, 0xff, 0x80),
		sparseWith(0x7f, 0xfe, 0x83),
		sparseWith(0x7f, 0xff, 0x7f, 0xff),
		sparseWith(0x40, 0x00, 0x40, 0x01, 0x7f, 0xfc),
		sparseWith(bytes.Repeat([]byte{0x80}, registerCount)...),
		sparseWith(bytes.Repeat([]byte{0x03}, registerCount/4)...),
	}
	for _, rank := range []uint8{40, maxRank - 1, maxRank} {
		r := registers(bytes.Repeat([]byte{rank, rank, maxRank, registerMask}, registerCount/4))
		values = append(values, makeDense(New(), &r))
	}
	return values
}

func TestEveryRankIsReached(t *testing.T) {
	for want := uint8(1); want <= maxRank; want++ {
		if index, rank := locate(elementFor(777, want)); index != 777 || rank != want {
			t.Errorf("got register %d and rank %d, want 777 and %d", index, rank, want)
		}
	}
}

func TestCountIsCloseAndCanBeCached(t *testing.T) {
	for _, want := range []int{0, 1, 100, 1500, 40_000, 500_000} {
		value := filled(t, 0, want)
		n, cached, err := Count(value)
		check(t, err)
		if cached || math.Abs(float64(n)-float64(want)) > 3*StandardError*float64(want) {
			t.Errorf("%d elements count as %d, cached %v", want, n, cached)
		}
		cache := CacheBytes(n)
		copy(value[CacheAt:], cache[:])
		if again, cached, err := Count(value); again != n || !cached || err != nil {
			t.Errorf("the cache of %d gives %d, %v, %v", n, again, cached, err)
		}
	}
}

func TestDenseChangesAreSmallPatches(t *testing.T) {
	value := filled(t, 0, 10_000)
	value[staleAt] = 0
	var e Editor
	check(t, e.Reset(value))
	for _, step := range []struct {
		element []byte
		changed bool
		patches int
	}{
		{[]byte("1"), false, 0},
		{elementFor(8, 40), true, 2},
		{elementFor(8, 39), false, 2},
		{elementFor(9, 40), true, 2},
		{elementFor(12, 40), true, 3},
	} {
		changed, err := e.Add(step.element)
		check(t, err)
		if whole, patches := e.Result(); changed != step.changed || whole != nil || len(patches) != step.patches {
			t.Fatalf("%+v: changed %v, with %d whole bytes and patches %v", step, changed, len(whole), patches)
		}
	}
}

func TestWarmCallsDoNotAllocate(t *testing.T) {
	var e Editor
	var u Union
	elements := [][]byte{elementFor(1, 30), elementFor(2, 40)}
	for _, value := range [][]byte{filled(t, 0, 100), filled(t, 0, 10_000)} {
		allocations := testing.AllocsPerRun(5, func() {
			check(t, e.Reset(value))
			for _, element := range elements {
				_, err := e.Add(element)
				check(t, err)
			}
			e.Result()
			u.Reset()
			check(t, e.Merge(&u))
			u.Count()
			_, _, err := Count(value)
			check(t, err)
		})
		if allocations > 0 {
			t.Errorf("%v allocations on a value of %d bytes", allocations, len(value))
		}
	}
}

// FuzzValue checks that any bytes are either refused or behave as their registers.
func FuzzValue(f *testing.F) {
	for _, value := range append(oddValues(), New(), filled(f, 0, 50), filled(f, 0, 1600), sparseWith(0x7f)) {
		f.Add(value, []byte("a few elements"))
	}
	f.Fuzz(func(t *testing.T, value, elements []byte) {
		original := slices.Clone(value)
		var want, got Union
		invalid := want.Merge(value)
		if n, cached, err := Count(value); !cached && (!errors.Is(err, invalid) || err == nil && n != want.Count()) {
			t.Fatalf("Count gives %d, %v, and a union %d, %v", n, err, want.Count(), invalid)
		}
		var e Editor
		if e.Reset(value) != nil {
			return
		}
		for element := range slices.Chunk(elements, 2) {
			index, rank := locate(element)
			changed, err := e.Add(element)
			if invalid == nil && (err != nil || changed != (rank > want.registers[index])) {
				t.Fatalf("Add(%q) = %v, %v", element, changed, err)
			}
			want.registers[index] = max(want.registers[index], rank)
		}
		if err := got.Merge(stored(&e, value)); !errors.Is(err, invalid) || err == nil && got.registers != want.registers {
			t.Fatalf("wrong registers after adding, or error %v for %v", err, invalid)
		}
		if err := e.Merge(&want); !errors.Is(err, invalid) {
			t.Fatalf("Merge gives %v, want %v", err, invalid)
		}
		if !bytes.Equal(value, original) {
			t.Fatal("the caller's value was written to")
		}
	})
}

func BenchmarkAdd(b *testing.B) {
	for _, n := range []int{100, 1500, 1_000_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			value := filled(b, 1e7, n)
			var elements [64][]byte
			for i := range elements {
				elements[i] = []byte(strconv.Itoa(1e7 + i))
			}
			var e Editor
			for i := 0; b.Loop(); i++ {
				_ = e.Reset(value)
				_, _ = e.Add(elements[i%len(elements)])
				e.Result()
			}
		})
	}
}

func month(tb testing.TB) (days [30][]byte) {
	for day := range days {
		days[day] = filled(tb, day*50_000, 100_000)
	}
	return days
}

func BenchmarkCountMonth(b *testing.B) {
	days := month(b)
	var u Union
	for b.Loop() {
		u.Reset()
		for _, day := range days {
			_ = u.Merge(day)
		}
		u.Count()
	}
}
