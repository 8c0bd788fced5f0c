// Package migrate copies keys from a live Redis, Valkey or cluster, and back.
//
// An import only reads there. Small keys travel in pipelined batches, and each
// batch is one transaction here. A large key travels in pieces into a stage or a
// draft, is compared with the source again, and is published whole.
//
// Each copy leaves a [keyspace.Origin], by which the next import tells which side
// has changed. reconcile.go holds the rules for that.
//
// An export writes a key there in one command, or builds it under a temporary
// name and renames it.
package migrate
