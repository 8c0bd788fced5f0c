//go:build !amd64

package hll

// supportedKernels lists the sets that this processor runs, fastest first.
func supportedKernels() []kernelSet { return []kernelSet{plainKernels} }

func (kernelSet) merge(dst *registers, src *packed) { mergePlain(dst, src) }
func (kernelSet) tally(h *histogram, r *registers)  { tallyPlain(h, r) }
