package bitmap

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
)

// randomSet mixes every shape of block, with sizes around each threshold.
func randomSet(r *rand.Rand) *roaring.Bitmap {
	set := roaring.New()
	for i := range uint32(shardBlocks) {
		if r.IntN(3) > 0 && i > 1 {
			continue
		}
		base := i << blockBits
		switch sizes := []int{0, 1, 5, 20, 60, 300, 4090, 4300, 30000}; r.IntN(8) {
		case 0:
			set.AddRange(uint64(base), uint64(base+blockSize))
		case 1:
			first := base + r.Uint32N(blockSize)
			set.AddRange(uint64(first), uint64(min(first+r.Uint32N(9000), base+blockSize)))
		case 2:
			for range r.IntN(30) {
				set.Add(base + r.Uint32N(40))
			}
		default:
			for range sizes[r.IntN(len(sizes))] {
				set.Add(base + r.Uint32N(blockSize))
			}
		}
	}
	return set
}

// shardOf builds the set through one of the ways that shards come to exist.
func shardOf(t testing.TB, r *rand.Rand, set *roaring.Bitmap) *Shard {
	t.Helper()
	var a Accumulator
	switch r.IntN(4) {
	case 0:
		s := new(Shard)
		size := s.MemSize()
		for _, place := range set.ToArray() {
			size += s.Flip(place)
		}
		if size != s.MemSize() {
			t.Fatalf("Flip reported %d bytes, MemSize is %d", size, s.MemSize())
		}
		return s
	case 1:
		places := set.ToArray()
		a.AddPlaces(append(places, places[:len(places)/3]...))
	case 2:
		a.AddWords(set.ToDense())
	default:
		a.AddWords(set.ToDense())
		return a.Shard().Packed()
	}
	return a.Shard()
}

func requireEqual(t *testing.T, what string, got *Shard, want *roaring.Bitmap) {
	t.Helper()
	if got.Count() != int(want.GetCardinality()) || !slices.Equal(got.AppendPlaces(nil), want.ToArray()) {
		t.Fatalf("%s: got %d places, want %d, or they differ", what, got.Count(), want.GetCardinality())
	}
}

func eachKernel(t *testing.T, test func(t *testing.T, r *rand.Rand)) {
	defer func(chosen kernelSet) { kernels = chosen }(kernels)
	for _, kernels = range supportedKernels() {
		t.Run(kernels.name, func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	}
}

func TestAccumulatorMatchesRoaring(t *testing.T) {
	eachKernel(t, func(t *testing.T, r *rand.Rand) {
		var a Accumulator
		want := roaring.New()
		for range 300 {
			x, y := randomSet(r), randomSet(r)
			sx, sy := shardOf(t, r, x), shardOf(t, r, y)
			op := []string{"load", "or", "or2", "and", "and2", "andnot", "xor"}[r.IntN(7)]
			switch op {
			case "load":
				a.Load(sx)
				want = x.Clone()
			case "or":
				a.Or(sx)
				want.Or(x)
			case "or2":
				a.Or(sx, nil, sy)
				want = roaring.FastOr(want, x, y)
			case "and":
				a.And(sx)
				want.And(x)
			case "and2":
				a.And(sx, sy)
				want = roaring.FastAnd(want, x, y)
			case "andnot":
				a.AndNot(sx)
				want.AndNot(x)
			case "xor":
				a.Xor(sx)
				want = roaring.Xor(want, x)
			}
			requireEqual(t, op, a.Shard(), want)
			requireEqual(t, op+"'s operand", sx, x)
		}
	})
}

func TestTally(t *testing.T) {
	eachKernel(t, func(t *testing.T, r *rand.Rand) {
		var tally Tally
		for range 4 {
			tally.Reset()
			counts := make([]int, ShardSize)
			for range 1 + r.IntN(20) {
				set := randomSet(r)
				tally.Add(shardOf(t, r, set))
				for _, place := range set.ToArray() {
					counts[place]++
				}
			}
			for n := 1; n <= 9; n++ {
				want := roaring.New()
				for place, count := range counts {
					if count >= n {
						want.Add(uint32(place))
					}
				}
				var got Accumulator
				tally.AtLeast(&got, n)
				requireEqual(t, "AtLeast", got.Shard(), want)
			}
		}
	})
}

func TestEncoding(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		set := randomSet(r)
		data := shardOf(t, r, set).AppendEncoded([]byte("before"))[len("before"):]
		ours, err := Decode(data)
		if err != nil {
			t.Fatal(err)
		}
		if err := ours.Validate(); err != nil {
			t.Fatal(err)
		}
		requireEqual(t, "decoded", ours, set)
		if _, err := Decode(data[:r.IntN(len(data))]); err == nil {
			t.Fatal("a truncated shard was accepted")
		}
	}
}

func TestCloneLeavesTheOriginalAlone(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 30 {
		set := randomSet(r)
		original := shardOf(t, r, set)
		clone, want := original.Clone(), set.Clone()
		for range 500 {
			place := r.Uint32N(4)<<blockBits | r.Uint32N(50)
			clone.Flip(place)
			want.Flip(uint64(place), uint64(place)+1)
		}
		requireEqual(t, "clone", clone, want)
		requireEqual(t, "original", original, set)
	}
}

func TestSieve(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	var sieve Sieve
	for range 100 {
		set, asked := randomSet(r), randomSet(r)
		hits, misses := sieve.Split(shardOf(t, r, set), asked.ToArray(), nil)
		if !slices.Equal(hits, roaring.And(asked, set).ToArray()) || !slices.Equal(misses, roaring.AndNot(asked, set).ToArray()) {
			t.Fatal("the places were split wrongly")
		}
	}
}

func BenchmarkEncoding(b *testing.B) {
	for _, oneIn := range []int{10, 50, 320} {
		r, s := rand.New(rand.NewPCG(1, 1)), new(Shard)
		for place := range uint32(ShardSize) {
			if r.IntN(oneIn) == 0 {
				s.Flip(place)
			}
		}
		s = s.Packed()
		data := s.AppendEncoded(nil)
		b.Run(fmt.Sprint("encode/1in", oneIn), func(b *testing.B) {
			b.SetBytes(int64(s.MemSize()))
			for b.Loop() {
				data = s.AppendEncoded(data[:0])
			}
			b.ReportMetric(float64(len(data))/float64(s.MemSize()), "of-memory")
		})
		b.Run(fmt.Sprint("decode/1in", oneIn), func(b *testing.B) {
			b.SetBytes(int64(s.MemSize()))
			for b.Loop() {
				_, _ = Decode(data)
			}
		})
	}
}

func FuzzDecode(f *testing.F) {
	for _, set := range []*roaring.Bitmap{roaring.BitmapOf(1, 70000), roaring.Flip(roaring.New(), 5, 200000)} {
		var a Accumulator
		a.AddPlaces(set.ToArray())
		f.Add(a.Shard().AppendEncoded(nil))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Decode(data)
		if err != nil || s.Validate() != nil {
			return
		}
		again, err := Decode(s.AppendEncoded(nil))
		if err != nil || !slices.Equal(again.AppendPlaces(nil), s.AppendPlaces(nil)) {
			t.Fatalf("a valid shard did not survive encoding (error %v)", err)
		}
	})
}

// FuzzContainers has each four bytes flip a run of places, so that blocks cross every threshold both ways.
func FuzzContainers(f *testing.F) {
	f.Add([]byte{0, 0, 16, 0, 0, 0, 1, 0}, []byte{0, 0, 64, 1, 15, 255, 65, 0})
	f.Add([]byte{1, 0, 255, 0, 1, 254, 23, 0, 1, 0, 3, 2}, []byte{1, 9, 64, 3, 1, 9, 63, 3})
	f.Fuzz(func(t *testing.T, first, second []byte) {
		x, wantX := flipped(first)
		y, wantY := flipped(second)
		requireEqual(t, "flipped", x, wantX)
		decoded, err := Decode(x.AppendEncoded(nil))
		if err != nil || decoded.Validate() != nil || !decoded.Equal(x) {
			t.Fatalf("it did not survive encoding (error %v)", err)
		}
		text := make([]byte, ShardBytes)
		y.PutBytes(text, 0)
		requireEqual(t, "by way of a string", FromBytes(text), wantY)
		var a Accumulator
		for _, x := range []*Shard{x, decoded} {
			for name, op := range map[string]struct {
				apply func()
				want  *roaring.Bitmap
			}{
				"or":     {func() { a.Or(y) }, roaring.Or(wantX, wantY)},
				"and":    {func() { a.And(y) }, roaring.And(wantX, wantY)},
				"andnot": {func() { a.AndNot(y) }, roaring.AndNot(wantX, wantY)},
				"xor":    {func() { a.Xor(y) }, roaring.Xor(wantX, wantY)},
			} {
				a.Load(x)
				op.apply()
				requireEqual(t, name, a.Shard(), op.want)
			}
		}
	})
}

func flipped(recipe []byte) (*Shard, *roaring.Bitmap) {
	s, words := new(Shard), make([]uint64, ShardWords)
	for r := range slices.Chunk(recipe[:min(len(recipe), 32)/4*4], 4) {
		for i := range uint32(r[2]) * uint32(r[2]) {
			place := (uint32(r[0])<<blockBits + uint32(r[1])<<8 + i*(1+uint32(r[3]))) % ShardSize
			s.Flip(place)
			words[place/64] ^= 1 << (place % 64)
		}
	}
	return s, roaring.FromDense(words, true)
}
