package hll

import "math"

// A histogram says how many registers hold each rank. No hash gives a rank
// above maxRank, but a value made by hand can hold one.
type histogram [registerMask + 1]uint32

// estimate is the improved estimator of Otmar Ertl, "New cardinality estimation
// algorithms for HyperLogLog sketches". To round as Redis does, it must keep
// this order of operations.
func (h *histogram) estimate() uint64 {
	const (
		m     = registerCount
		alpha = 1 / (2 * math.Ln2)
	)
	sum := m * tau(1-float64(h[maxRank])/m)
	for rank := maxRank - 1; rank > 0; rank-- {
		sum = (sum + float64(h[rank])) / 2
	}
	sum += m * sigma(float64(h[0])/m)
	// Only a forged value reaches the bound, which is where Redis lands on amd64.
	return uint64(min(math.Round(alpha*m*m/sum), 1<<63))
}

// sigma corrects for the fraction x of registers that are empty.
func sigma(x float64) float64 {
	if x == 1 {
		return math.Inf(1)
	}
	for sum, weight := x, 1.0; ; weight *= 2 {
		x *= x
		next := sum + x*weight
		if next == sum {
			return sum
		}
		sum = next
	}
}

// tau corrects for the fraction 1-x of registers that are full.
func tau(x float64) float64 {
	if x == 0 || x == 1 {
		return 0
	}
	for sum, weight := 1-x, 0.5; ; weight /= 2 {
		x = math.Sqrt(x)
		next := sum - (1-x)*(1-x)*weight
		if next == sum {
			return sum / 3
		}
		sum = next
	}
}
