package server

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"runtime/metrics"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall/rollcall/internal/glob"
	"github.com/rollcall/rollcall/internal/keyspace"
	"github.com/rollcall/rollcall/internal/script"
	"github.com/rollcall/rollcall/internal/store"
)

func infoCommands() []command {
	return []command{
		{"info", -1, 0, noKeys, info},
		{"config", -2, parent, noKeys, nil},
		{"config|get", -3, local | noScript, noKeys, configGet},
		{"command", -1, local | parent, noKeys, commandInfo},
		{"command|info", -2, local, noKeys, commandInfo},
		{"command|count", 2, local, noKeys, func(c *call) error { return c.replyInt(int64(len(c.client.server.commands.names())), nil) }},
		{"command|list", 2, local, noKeys, func(c *call) error { return c.replyStrings(slices.Sorted(maps.Keys(c.client.server.commands))) }},
	}
}

var infoSections = []struct {
	title string
	lines func(*call) string
}{
	{"Server", serverInfo},
	{"Clients", clientsInfo},
	{"Memory", memoryInfo},
	{"Persistence", func(*call) string { return "loading:0\naof_enabled:1\n" }},
	{"Stats", statsInfo},
	{"Replication", func(*call) string { return "role:master\nconnected_slaves:0\n" }},
	{"Cluster", func(*call) string { return "cluster_enabled:0\n" }},
	{"Rollcall", func(c *call) string {
		return fmt.Sprintf("rollcall_version:%s\nevents_being_indexed:%d\n", c.client.server.Version, c.tx.EventsBeingIndexed())
	}},
	{"Keyspace", keyspaceInfo},
}

func info(c *call) error {
	var sections []string
	for _, section := range infoSections {
		names := func(arg []byte) bool {
			return is(arg, strings.ToLower(section.title)) || is(arg, "all") || is(arg, "everything") || is(arg, "default")
		}
		if len(c.args) == 1 || slices.ContainsFunc(c.args[1:], names) {
			sections = append(sections, "# "+section.title+"\n"+section.lines(c))
		}
	}
	c.out.Verbatim("txt", strings.ReplaceAll(strings.Join(sections, "\n"), "\n", "\r\n"))
	return nil
}

func serverInfo(c *call) string {
	s := c.client.server
	return fmt.Sprintf("redis_version:%s\nredis_mode:standalone\nos:%s\narch_bits:64\nprocess_id:%d\ntcp_port:%d\nuptime_in_seconds:%d\n",
		script.RedisVersion, runtime.GOOS, os.Getpid(), s.port, int(time.Since(s.started).Seconds()))
}

func clientsInfo(c *call) string {
	s, connected := c.client.server, 0
	s.eachClient(func(*client) { connected++ })
	return fmt.Sprintf("connected_clients:%d\nblocked_clients:%d\nmaxclients:%d\n", connected, s.blocked.Load(), s.MaxClients)
}

func memoryInfo(c *call) string {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	return fmt.Sprintf("used_memory:%d\nmaxmemory:0\nmaxmemory_policy:noeviction\nnumber_of_cached_scripts:%d\n",
		heap[0].Value.Uint64(), c.client.server.scripts.Len())
}

// Activity returns how many clients are connected, and how many commands have run.
func (s *Server) Activity() (clients, commands int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	commands = s.pastCommands
	for c := range s.clients {
		commands += c.commands.Load()
	}
	return int64(len(s.clients)), commands
}

func statsInfo(c *call) string {
	s := c.client.server
	_, commands := s.Activity()
	s.mu.Lock()
	defer s.mu.Unlock()
	return fmt.Sprintf("total_connections_received:%d\ntotal_commands_processed:%d\nrejected_connections:%d\n",
		s.lastClientID-s.rejected, commands, s.rejected)
}

func keyspaceInfo(c *call) string {
	var lines strings.Builder
	for n := range store.Databases {
		if count := c.writer.Count(store.Database(n)); count.Keys > 0 {
			fmt.Fprintf(&lines, "db%d:keys=%d,expires=%d,avg_ttl=0\n", n, count.Keys, count.Expiring)
		}
	}
	return lines.String()
}

// settings gives Redis's names to what clients and tools ask about.
func (s *Server) settings() map[string]string {
	fsync, busy := "always", strconv.FormatInt(s.BusyAfter.Milliseconds(), 10)
	if s.SyncLater {
		fsync = "everysec"
	}
	return map[string]string{
		"appendonly": "yes", "appendfsync": fsync, "save": "",
		"databases": strconv.Itoa(store.Databases), "port": strconv.Itoa(s.port), "timeout": "0", "cluster-enabled": "no",
		"maxclients": strconv.Itoa(s.MaxClients), "maxmemory": "0", "maxmemory-policy": "noeviction",
		"proto-max-bulk-len": strconv.Itoa(keyspace.MaxStringBytes), "client-query-buffer-limit": strconv.FormatInt(s.MaxClientBytes, 10),
		"busy-reply-threshold": busy, "lua-time-limit": busy, "hll-sparse-max-bytes": "3000", "notify-keyspace-events": "",
	}
}

func configGet(c *call) error {
	settings := c.client.server.settings()
	var found []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		i := slices.IndexFunc(c.args[2:], func(pattern []byte) bool { return glob.Match(strings.ToLower(view(pattern)), name) })
		if i >= 0 && is(c.args[2+i], name) {
			found = append(found, c.key(2+i), settings[name]) // The client looks it up as it spelled it.
		} else if i >= 0 {
			found = append(found, name, settings[name])
		}
	}
	c.out.Map(len(found) / 2)
	for _, text := range found {
		c.out.BulkString(text)
	}
	return nil
}

// names lists the commands, without their subcommands.
func (t commandTable) names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(name string) bool { return strings.Contains(name, "|") })
}

func commandInfo(c *call) error {
	table := c.client.server.commands
	names := table.names()
	if len(c.args) > 2 {
		names = c.keys(c.args[2:])
	}
	c.out.Array(len(names))
	for _, name := range names {
		if err := c.reserve(len(name)); err != nil {
			return err
		}
		if found := table[strings.ToLower(name)]; found != nil {
			c.describeCommand(found)
		} else {
			c.out.Null()
		}
	}
	return nil
}

func (c *call) describeCommand(cmd *command) {
	var flags []string
	if cmd.flags&write == 0 && cmd.keys != noKeys {
		flags = append(flags, "readonly")
	}
	for flag, name := range map[commandFlags]string{write: "write", blocks: "blocking", noScript: "noscript", beforeAuth: "no_auth", whileBusy: "allow_busy"} {
		if cmd.flags&flag != 0 {
			flags = append(flags, name)
		}
	}
	slices.Sort(flags)
	c.out.Array(10)
	c.out.BulkString(cmd.name)
	c.out.Int(int64(cmd.arity))
	c.out.Set(len(flags))
	for _, flag := range flags {
		c.out.Simple(flag)
	}
	for _, position := range []int{cmd.keys.first, cmd.keys.last, cmd.keys.step} {
		c.out.Int(int64(position))
	}
	for range 4 { // categories, tips, key specifications and subcommands
		c.out.Set(0)
	}
}
