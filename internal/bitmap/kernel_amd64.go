package bitmap

import "golang.org/x/sys/cpu"

// supportedKernels lists the sets that this processor runs, fastest first.
func supportedKernels() []kernelSet {
	var sets []kernelSet
	if cpu.X86.HasAVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VPOPCNTDQ {
		sets = append(sets, kernelSet{
			name: "avx512", or: orAVX512, and: andAVX512, xor: xorAVX512, notAnd: notAndAVX512,
			meet: meetAVX512, add: addAVX512,
		})
	}
	if cpu.X86.HasAVX2 {
		sets = append(sets, kernelSet{
			name: "avx2", or: orAVX2, and: andAVX2, xor: xorAVX2, notAnd: notAndAVX2,
			meet: meetAVX2, add: addAVX2,
		})
	}
	return append(sets, plainKernels)
}

func orAVX512(dst *words, sources []*words) int32
func andAVX512(dst *words, sources []*words) int32
func xorAVX512(dst *words, sources []*words) int32
func notAndAVX512(dst *words, sources []*words) int32
func meetAVX512(a, b *words, marked *wordMask) int32
func addAVX512(digit, carry, a, b *words) int32

func orAVX2(dst *words, sources []*words) int32
func andAVX2(dst *words, sources []*words) int32
func xorAVX2(dst *words, sources []*words) int32
func notAndAVX2(dst *words, sources []*words) int32
func meetAVX2(a, b *words, marked *wordMask) int32
func addAVX2(digit, carry, a, b *words) int32
