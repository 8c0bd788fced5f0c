package redisproc

// A Program is a server that this package can find and run.
type Program int

// The programs. Kvrocks speaks Redis's protocol, and keeps its data in RocksDB.
// DuckDB is no server, so it can only be found.
const (
	Redis Program = iota
	Kvrocks
	DuckDB
)

// readyMessage is in the log of both programs once they listen.
const readyMessage = "Ready to accept connections"

// A programSpec is what differs between programs.
type programSpec struct {
	name          string
	env           string // names the executable to use
	makeTarget    string // installs it
	versionFormat string // scans the major version
	oldestMajor   int

	defaultArgs []string // Options.Args can override these
	logArgs     []string // send the log to standard output
}

var programs = [...]programSpec{
	Redis: {
		name: "redis-server", env: "ROLLCALL_REDIS_SERVER", makeTarget: "redis",
		versionFormat: "Redis server v=%d.", oldestMajor: 8, // whose replies Rollcall gives
		defaultArgs: []string{"--save", ""},
		logArgs:     []string{"--logfile", "", "--loglevel", "notice"},
	},
	Kvrocks: {
		name: "kvrocks", env: "ROLLCALL_KVROCKS", makeTarget: "kvrocks",
		versionFormat: "kvrocks version %d.", oldestMajor: 2,
		logArgs: []string{"--log-dir", "stdout", "--log-level", "info"},
	},
	DuckDB: {name: "duckdb", env: "ROLLCALL_DUCKDB", makeTarget: "duckdb", versionFormat: "v%d.", oldestMajor: 1},
}

// String returns the name that the program's makers use.
func (p Program) String() string {
	return [...]string{Redis: "Redis", Kvrocks: "Kvrocks", DuckDB: "DuckDB"}[p]
}
