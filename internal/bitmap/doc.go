// Package bitmap owns sets of users inside one shard of 2^20 offsets: their
// layout in memory, their compressed form on disk, and the kernels that
// combine them.
//
// A [Shard] is up to 16 blocks of 65,536 offsets. A block is a sorted array
// while it is small, and 8 KiB of words after that. An [Accumulator] combines
// shards block by block in buffers that it reuses, so that evaluating an
// expression allocates nothing and stays in the processor's cache.
//
// The kernels have AVX-512, AVX2 and plain Go forms, chosen at start-up.
// GODEBUG=cpu.avx512f=off and cpu.avx2=off turn the first two off.
//
// The package assumes a little-endian machine.
package bitmap
