package workload

import (
	"math"
	"math/bits"
	"slices"
	"testing"
)

// dailyShare is the share of users who are active on a dense day.
const dailyShare = 1./16*3/4 + 3./16/4 + 1./4/32 + 1./2/256

func count(words []uint64) (n uint64) {
	for _, word := range words {
		n += uint64(bits.OnesCount64(word))
	}
	return n
}

func intersect(a, b []uint64) []uint64 {
	both := make([]uint64, min(len(a), len(b)))
	for w := range both {
		both[w] = a[w] & b[w]
	}
	return both
}

// checkShare allows five standard deviations of a binomial distribution.
func checkShare(t *testing.T, what string, got, among uint64, share float64) {
	t.Helper()
	want := float64(among) * share
	if math.Abs(float64(got)-want) > 5*math.Sqrt(want*(1-share)) {
		t.Errorf("%s: got %d of %d, want about %.0f", what, got, among, want)
	}
}

func TestUsersOn(t *testing.T) {
	p := Population{Users: 100_000_000, Days: 365}
	for day, want := range map[int]uint64{0: 60_000_000, 182: 80_000_000, 364: 100_000_000} {
		if got := p.UsersOn(day); got != want {
			t.Errorf("UsersOn(%d) = %d, want %d", day, got, want)
		}
	}
	if got := (Population{Users: 10, Days: 1}).UsersOn(0); got != 10 {
		t.Errorf("the only day has %d users, want 10", got)
	}
}

func TestDensity(t *testing.T) {
	dense := Population{Users: 4_000_000, Days: 365, Seed: 1}
	sparse := dense
	sparse.Sparse = true
	for _, day := range []int{0, 100, 364} {
		all, kept := dense.Day(day, nil), sparse.Day(day, nil)
		checkShare(t, "dense", count(all), dense.UsersOn(day), dailyShare)
		checkShare(t, "sparse", count(kept), count(all), 1./32)
		if !slices.Equal(intersect(all, kept), kept) {
			t.Errorf("sparse day %d is not a part of the dense one", day)
		}
	}
}

func TestDaysAreIndependentGivenHabits(t *testing.T) {
	const twoDayShare = 1./16*9/16 + 3./16/16 + 1./4/1024 + 1./2/65536
	p := Population{Users: 16_000_000, Days: 365, Seed: 2}
	checkShare(t, "dense", count(intersect(p.Day(7, nil), p.Day(8, nil))), p.UsersOn(7), twoDayShare)
	p.Sparse = true
	checkShare(t, "sparse", count(intersect(p.Day(7, nil), p.Day(8, nil))), p.UsersOn(7), twoDayShare/1024)
}

func TestHabitsAreFixedAndScattered(t *testing.T) {
	// So many days that the four habits' counts do not overlap.
	p := Population{Users: 20_000, Days: 8192, Seed: 3}
	activeDays := make([]int, p.UsersOn(0))
	var words []uint64
	for day := range p.Days {
		words = p.Day(day, words)
		for user := range activeDays {
			activeDays[user] += int(words[user/64] >> (user % 64) & 1)
		}
	}
	habit := func(user int) int {
		i, _ := slices.BinarySearch([]int{p.Days / 80, p.Days / 8, p.Days / 2}, activeDays[user])
		return i
	}
	var users [4]uint64
	var likeNeighbor uint64
	for user := range activeDays {
		users[habit(user)]++
		if user%2 == 1 && habit(user) == habit(user-1) {
			likeNeighbor++
		}
	}
	var alikeByChance float64
	for i, share := range []float64{1. / 2, 1. / 4, 3. / 16, 1. / 16} {
		checkShare(t, "users with one habit", users[i], p.UsersOn(0), share)
		alikeByChance += share * share
	}
	checkShare(t, "neighbors with the same habit", likeNeighbor, p.UsersOn(0)/2, alikeByChance)
}

func TestSeedDecidesEverything(t *testing.T) {
	p := Population{Users: 10_000, Days: 30, Seed: 4}
	reseeded := p
	reseeded.Seed++
	usedBuffer := slices.Repeat([]uint64{math.MaxUint64}, 500)
	if !slices.Equal(p.Day(3, nil), p.Day(3, usedBuffer)) {
		t.Error("one day came out in two ways")
	}
	if !slices.Equal(p.Segment("vip", 0.3, nil), p.Segment("vip", 0.3, usedBuffer)) {
		t.Error("one segment came out in two ways")
	}
	if slices.Equal(p.Day(3, nil), reseeded.Day(3, nil)) {
		t.Error("two seeds gave the same day")
	}
}

func TestNoUserBeforeSigningUp(t *testing.T) {
	for users := range uint64(200) {
		p := Population{Users: users, Days: 5, Seed: users}
		for day := range p.Days {
			words := p.Day(day, nil)
			for user := p.UsersOn(day); user < 64*uint64(len(words)); user++ {
				if words[user/64]>>(user%64)&1 == 1 {
					t.Fatalf("user %d is active on day %d, which has %d users", user, day, p.UsersOn(day))
				}
			}
		}
	}
}

func TestSegment(t *testing.T) {
	p := Population{Users: 1_000_003, Days: 1, Seed: 5}
	for _, share := range []float64{0, 0.01, 1. / 8, 0.7, 1} {
		checkShare(t, "members", count(p.Segment("vip", share, nil)), p.Users, share)
	}
	vip := p.Segment("vip", 1./8, nil)
	checkShare(t, "in two segments", count(intersect(vip, p.Segment("beta", 1./2, nil))), p.Users, 1./16)
	checkShare(t, "active members", count(intersect(vip, p.Day(0, nil))), p.Users, dailyShare/8)
}

func BenchmarkDay(b *testing.B) {
	for name, sparse := range map[string]bool{"dense": false, "sparse": true} {
		b.Run(name, func(b *testing.B) {
			p := Population{Users: 100_000_000, Days: 365, Sparse: sparse}
			var words []uint64
			for b.Loop() {
				words = p.Day(p.Days/2, words)
			}
		})
	}
}
