// Package proof has only tests. They run the real program, and hold it to its
// promises from the outside: through kill -9, a full disk, concurrent clients
// and a long run. By default they are brief; see `make crash` and `make soak`.
package proof
