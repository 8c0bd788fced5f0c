// Package script compiles and runs Lua scripts as Redis's EVAL does. It knows
// nothing of keys or transactions: a script reaches them through a Caller.
//
// The parser, compiler and virtual machine are gopher-lua's. Its libraries
// cannot be interrupted, allocate without bound and stray from Lua 5.1, so every
// function that a script can call is defined here and draws on one budget.
// Operators with the same faults are rewritten into calls before compiling.
//
// A Lua error is a panic that ends a thread. Each protected call and coroutine
// has a thread of its own, which is dropped if it fails.
package script
