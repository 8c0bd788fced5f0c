package hll

import "golang.org/x/sys/cpu"

const avx2Kernels kernelSet = "avx2"

// supportedKernels lists the sets that this processor runs, fastest first.
func supportedKernels() []kernelSet {
	if cpu.X86.HasAVX2 {
		return []kernelSet{avx2Kernels, plainKernels}
	}
	return []kernelSet{plainKernels}
}

func (k kernelSet) merge(dst *registers, src *packed) {
	if k == avx2Kernels {
		mergeAVX2(dst, src)
	} else {
		mergePlain(dst, src)
	}
}

func (k kernelSet) tally(h *histogram, r *registers) {
	if k == avx2Kernels {
		tallyAVX2(h, r)
	} else {
		tallyPlain(h, r)
	}
}

//go:noescape
func mergeAVX2(dst *registers, src *packed)

//go:noescape
func tallyAVX2(h *histogram, r *registers)
