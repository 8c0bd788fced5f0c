// Package hll owns the HyperLogLog: its hash, its two encodings and its
// estimator. All are those of Redis, byte for byte, so a value can be copied
// either way with GET and SET.
//
// An element's hash picks one of 16,384 registers and gives a rank, which is
// k with probability 2^-k. A register keeps the highest rank that it has seen,
// and the count is estimated from how many registers hold each rank.
//
// A value is a 16-byte header, then the registers:
//
//	0   "HYLL"
//	4   encoding: 0 dense, 1 sparse
//	5   unused
//	8   cached count, little-endian; stale if the top bit is set
//	16  dense: six bits a register, low bits first. sparse: runs of equal rank
//
// Nothing here writes to a value that it is given. An [Editor] describes a
// change for the caller to store, and a [Union] combines values.
package hll
