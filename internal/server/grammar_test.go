//go:build redis

package server_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// grammar lists the ways to write each <rule>. A word may offer choices, a|b, and end
// in ? (or not at all), * (up to three times) or + (up to four). Repeats add weight.
var grammar = map[string][]string{
	"command": {"<bits>", "<bits>", "<bits>", "<strings>", "<strings>", "<strings>", "<lists>", "<lists>", "<lists>", "<sketches>", "<keys>", "<keys>"},
	"bits": {
		"SETBIT <string> <offset> 0|1|1", "SETBIT <string> <offset> 0|1|1", "GETBIT <string> <offset>|4294967295|4294967296",
		"BITCOUNT <string>", "BITCOUNT <string> <byte> <byte> BYTE?", "BITCOUNT <string> <bit> <bit> BIT",
		"BITPOS <string> 0|1 <byte>?", "BITPOS <string> 0|1 <byte> <byte> BYTE?", "BITPOS <string> 0|1 <bit> <bit> BIT",
		"BITOP <operation> <string> <string>+", "BITOP <operation> <string> <string>+", "BITOP NOT <string> <string>",
		"BITFIELD <string> <field>*", "BITFIELD <string> <field>+", "BITFIELD_RO <string> <get>* <field>?",
	},
	"operation": {"AND|OR|XOR|ONE|DIFF|DIFF1|ANDOR|and|or|NOT"},
	"field":     {"<get>", "SET <type> <place> <number>", "INCRBY <type> <place> <number>", "OVERFLOW WRAP|SAT|FAIL SET|INCRBY <type> <place> <number>"},
	"get":       {"GET <type> <place>"},
	"type":      {"u1|i1|u2|i4|u7|u8|i8|i16|u31|i32|u32|i63|u63|i64|i64", "u8|i8|u5|i5|u16|i13|u63|i64|i64|u63|u33|i2|u64|i0|I8|U8"},
	"place":     {"<offset>", "0|1|7|8", "#0|#1|#2|#16|#127|#1024|#16384|#-1"},
	"number": {
		"0|1|-1|2|7|100|127|128|-128|-129|255|256|65535|-32769",
		"2147483647|-2147483648|4294967296|4611686018427387904|9223372036854775807|-9223372036854775807|-9223372036854775808",
	},
	"strings": {
		"SET <string> <value>", "SET <string> <value>", "SET <string> <value> <option>*", "SETNX <string> <value>",
		"SETEX <string> <seconds> <value>", "PSETEX <string> <milliseconds> <value>",
		"GET <string>", "GET <string>", "GETSET <string> <value>", "GETDEL <string>", "GETEX <string> <expiry>|PERSIST*",
		"MGET <key>+", "MSET|MSETNX <pair>+", "STRLEN <string>", "GETRANGE <string> <byte> <byte>", "GETRANGE <string> <byte> <byte>",
		"APPEND <string> <value>", "APPEND <string> <value>", "SETRANGE <string> <byte> <value>", "SETRANGE <string> <byte> <value>",
		"INCR|DECR <string>", "INCRBY|DECRBY <string> <number>", "DELEX <string> <comparison>?",
	},
	"pair":       {"<string> <value>"},
	"option":     {"NX|XX|GET|KEEPTTL", "<expiry>", "<comparison>"},
	"comparison": {"IFEQ|IFNE <value>", "IFEQ|IFNE <word>", "IFDEQ|IFDNE e6c632b61e964e1f|E6C632B61E964E1F|0000000000000000"},
	"expiry":     {"EX <seconds>", "PX <milliseconds>", "EXAT <date>", "PXAT <instant>"},
	"date":       {"4102444800|4102444801|5000000000|1000"},
	"instant":    {"4102444800000|4102444800499|4102444800500|1000"},
	"lists": {
		"LPUSH|RPUSH <list> <item>+", "LPUSH|RPUSH <list> <item>+", "LPUSH|RPUSH <list> <items>", "LPUSHX|RPUSHX <list> <item>+",
		"LPOP|RPOP <list> <index>?", "LMPOP <lists-to-pop>", "LLEN <list>", "LRANGE <list> <index> <index>", "LINDEX <list> <index>",
		"LSET <list> <index> <item>", "LINSERT <list> BEFORE|AFTER <item> <item>", "LPOS <list> <item> <search>*",
		"LTRIM <list> 0|1|30|<index> -1|-2|-30|<index>", "LREM <list> <index> <item>", "LMOVE <list> <list> <end> <end>", "RPOPLPUSH <list> <list>",
	},
	"lists-to-pop": {"1 <list> <end> <count>?", "2 <list> <list> <end> <count>?"},
	"count":        {"COUNT <index>"},
	"search":       {"RANK|COUNT|MAXLEN <index>"},
	"end":          {"LEFT|RIGHT|left"},
	"blocking": {
		"BLPOP|BRPOP <list>+ <timeout>", "BLMPOP <timeout> <lists-to-pop>",
		"BLMOVE <list> <list> <end> <end> <timeout>", "BRPOPLPUSH <list> <list> <timeout>",
	},
	"timeout":  {"0.001", "0.001", "1e-3|0.0001|.002|-1|-0.5|x|nan|inf|1e30|1e99999|0x1p-10|1_0e-4"},
	"sketches": {"PFADD <sketch> <item>*", "PFADD <sketch> <elements>", "PFCOUNT <sketch>", "PFCOUNT <sketch>+", "PFMERGE <sketch>+", "GET <sketch>"},
	"keys": {
		"DEL|UNLINK <key>", "EXISTS <key>+", "TYPE <key>", "RENAME|RENAMENX <key> <key>", "COPY <key> <key> <copy-option>*", "DBSIZE",
		"EXPIRE <key> <seconds> <condition>*", "PEXPIRE <key> <milliseconds> <condition>?",
		"EXPIREAT <key> <date> <condition>?", "PEXPIREAT <key> <instant> <condition>?", "PERSIST <key>", "<other>",
	},
	"copy-option": {"REPLACE", "REPLACE", "DB <database>"},
	"condition":   {"NX|XX|GT|LT"},
	"database":    {"0|0|0|0|1|15|16|2147483648"},
	"other":       {"SELECT <database>", "PING <word>?", "ECHO <value>", "DEL <key>+", "UNWATCH", "NOSUCH <word>*", "<rare>"},
	"rare":        {"FLUSHDB|FLUSHALL SYNC|ASYNC?", "MULTI|EXEC|DISCARD x", "AUTH <word>", "CLIENT|SCRIPT|CONFIG|MEMORY NOSUCH?"},

	// Only a client can send these.
	"session": {
		"WATCH <key>+", "<watch>", "EXEC|DISCARD", "CLIENT SETNAME a|b|é", "CLIENT GETNAME", "CLIENT SETINFO LIB-NAME|lib-ver|nosuch a|é",
		"CONFIG GET databases|DATABASES|hll-sparse-max-b*|nosuch", "HELLO 1|4|x", "HELLO 3 AUTH|NOSUCH",
		"SCRIPT LOAD <script>", "SCRIPT EXISTS <digest>+", "SCRIPT FLUSH SYNC|ASYNC?", "SCRIPT KILL",
	},
	"watch": {"WATCH <key>+"},
	"evaluation": {
		"EVAL|EVAL|EVAL_RO <script> 0 <command>", "EVAL <script> 0 <command>", "EVAL <script> 0 <blocking>",
		"EVALSHA|EVALSHA_RO <digest> 0 <command>", "EVAL <script> 1|-1|100|x <word>", "EVAL <script> 0 MULTI|WATCH|EVAL|RESET|QUIT <word>*",
	},

	// The replies to these are compared loosely.
	"inexact": {
		"TTL|PTTL|EXPIRETIME|PEXPIRETIME <key>", "TTL|PTTL|EXPIRETIME|PEXPIRETIME <key>", "KEYS <pattern>",
		"SCAN 0 COUNT 1000 <filter>*", "MEMORY USAGE <key> <samples>?",
	},
	"filter":  {"MATCH <pattern>", "TYPE string|LIST|hash|nosuch", "COUNT 0|1000"},
	"pattern": {`*|s*|*1|l[12]|[^s]*|login:*|login:2019-01-0[1-2]|s\1|s?x|?[0-9]|<key>`},
	"samples": {"SAMPLES 0|5"},

	"key":    {"<string>", "<string>", "<list>", "<sketch>"},
	"string": typed("s1|s2|s3|s4|login:2019-01-01|login:2019-01-02"),
	"list":   typed("l1|l2|l3"),
	"sketch": typed("h1|h2|h3"),

	// The days of one event, and what can happen to them once they have rollups.
	"rollups": {
		"BITOP <operation> s1|s2|<day> <days> s1|<day>?", "BITOP AND|OR s1|s2 <days>", "BITOP DIFF|DIFF1|ANDOR s1 s2|<day> <days>",
		"SETBIT <day> <offset> 0|1", "SETBIT <day> <offset> 0|1", "BITCOUNT s1|s2|<day>", "GET s1|s2", "<day-change>",
	},
	"day-change": {
		"SET <day> <bitmap>", "SET <day> <bitmap>", "SET <day> <value>", "SETRANGE <day> <byte> <value>", "BITFIELD <day> <field>+",
		"DEL <day>", "PEXPIREAT <day> 1000", "RENAME <day> <day>", "COPY <day> <day> REPLACE", "SET login_20190105|login_20190111 <bitmap>",
	},
}

// typed mostly gives a key of its own kind.
func typed(names string) []string { return append(slices.Repeat([]string{names}, 14), "<key>") }

var scripts = []string{
	"return redis.call(unpack(ARGV))",
	"return redis.pcall(unpack(ARGV))",
	"redis.setresp(3) return {redis.pcall(unpack(ARGV)), redis.call('DBSIZE')}",
	"redis.call('APPEND', 's1', 'x') redis.call(unpack(ARGV)) error('what was written stays')",
	"#!lua flags=no-writes\nreturn redis.call(unpack(ARGV))",
}

// junk has no moderate number, which could be taken as a deadline about to pass or an offset of many megabytes.
var junk = []string{
	"", "x", "-1", "0", "-0", "+1", "01", " 1", "1.5", "\x00", "NX", "GET", "COUNT", "BIT",
	"9223372036854775807", "-9223372036854775808", "9223372036854775808",
}

// seams are the lengths, in bytes, at which a string changes its form.
var seams = []int{0, 0, 0, 0, 4, 16, 128, 128, 2 << 10, 8 << 10, 8 << 10, 128 << 10, 256 << 10, 384 << 10}

// rollupDays is how many days of January 2019 the rule "rollups" uses.
const rollupDays = 20

func dayKey(day int) string { return fmt.Sprintf("login:2019-01-%02d", day) }

// A generator writes random commands.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// command writes out a template.
func (g generator) command(template string) []string {
	for {
		if args := g.expand(template); !tripsRedis(args) {
			return args
		}
	}
}

// spoiled is command that sometimes makes a mistake.
func (g generator) spoiled(template string) []string {
	args := g.expand(template)
	at := 1 + g.IntN(len(args))
	switch mistake := g.IntN(40); {
	case mistake == 0:
		args = args[:at]
	case mistake == 1:
		args = append(args, g.pick(junk...))
	case mistake < 5 && at < len(args):
		args[at] = g.pick(junk...)
	}
	if tripsRedis(args) {
		return g.spoiled(template)
	}
	return args
}

// tripsRedis spots the commands that Redis itself gets wrong.
func tripsRedis(args []string) bool {
	has := func(word string) bool { return slices.Contains(args, word) }
	for i, arg := range args[1:] {
		if strings.HasPrefix(args[i], "IFD") && len(arg) != 16 && has("GET") {
			return true // It replies twice.
		}
	}
	extreme := has("-9223372036854775808") || has("-9223372036854775807")
	switch {
	case has("LSET") || has("LINDEX"):
		return extreme || has("9223372036854775807") // It overflows, and finds an item.
	case has("SAT") && has("SET"):
		return extreme // It overflows, and saturates upwards.
	case has("AUTH"):
		return len(args)-slices.Index(args, "AUTH") == 3 // In a pipeline, it does not reply.
	}
	return has("CLIENT") && has("\x00") // It stops checking a name at a zero byte.
}

func (g generator) expand(template string) (args []string) {
	for word := range strings.FieldsSeq(template) {
		times := 1
		if repeat := strings.IndexByte("?*+", word[len(word)-1]); repeat >= 0 {
			word, times = word[:len(word)-1], []int{g.IntN(2), g.IntN(4), 1 + g.IntN(4)}[repeat]
		}
		for range times {
			choice := g.pick(strings.Split(word, "|")...)
			switch rule := strings.Trim(choice, "<>"); {
			case rule == choice:
				args = append(args, choice)
			case grammar[rule] != nil:
				args = append(args, g.expand(g.pick(grammar[rule]...))...)
			default:
				args = append(args, g.terminal(rule)...)
			}
		}
	}
	return args
}

func (g generator) terminal(rule string) (args []string) {
	switch rule {
	case "items":
		for range g.IntN(300) {
			args = append(args, g.text("item"))
		}
	case "elements":
		for range 1 << g.IntN(12) {
			args = append(args, strconv.Itoa(g.IntN(5000)))
		}
	case "days":
		first := 1 + g.IntN(rollupDays-3)
		for day := range 4 + g.IntN(rollupDays-2-first) {
			args = append(args, dayKey(first+day))
		}
		g.Shuffle(len(args), func(i, j int) { args[i], args[j] = args[j], args[i] })
	default:
		args = append(args, g.text(rule))
	}
	return args
}

func (g generator) text(rule string) string {
	switch rule {
	case "offset":
		return strconv.Itoa(g.nearSeam(8))
	case "bit":
		return strconv.Itoa(g.signed(g.nearSeam(8)))
	case "byte":
		return strconv.Itoa(g.signed(g.nearSeam(1)))
	case "index":
		return strconv.Itoa(g.signed(g.IntN(1 << g.IntN(9))))
	case "seconds": // Two of these are too far apart for the time between commands to reorder them.
		return strconv.Itoa(1e6 + 1e3*g.IntN(1e6))
	case "milliseconds":
		return g.text("seconds") + "000"
	case "word":
		return g.pick("a", "a", "b", "", "10", "two words", "é", "\x00\xff")
	case "item":
		return strings.Repeat(g.pick("a", "b", "c", "\xff"), []int{0, 1, 1, 1, 2, 2, 40, 40, 40, 254, 255, 256, 700, 2100}[g.IntN(14)])
	case "value":
		return g.value()
	case "bitmap":
		return g.bytes(100<<10 + g.IntN(200<<10))
	case "day":
		return dayKey(1 + g.IntN(rollupDays))
	case "script":
		return g.pick(scripts...)
	case "digest":
		return digest(g.pick(scripts...))
	}
	panic("no rule " + rule)
}

func (g generator) signed(n int) int { return n * []int{1, 1, -1}[g.IntN(3)] }

func (g generator) nearSeam(unit int) int {
	seam := unit * seams[g.IntN(len(seams))]
	if g.IntN(8) == 0 {
		return g.IntN(seam + 1)
	}
	return max(0, seam+g.IntN(6*unit+1)-2*unit)
}

func (g generator) value() string {
	switch g.IntN(6) {
	case 0:
		return g.text("word")
	case 1:
		return g.expand("<number>")[0]
	case 2:
		return strings.Repeat("t", g.nearSeam(1))
	}
	return g.bytes(g.nearSeam(1))
}

// bytes returns a bitmap that is random, or else nearly empty or full.
func (g generator) bytes(length int) string {
	data := slices.Repeat([]byte{[]byte{0, 0, 0xff}[g.IntN(3)]}, length)
	for range min(length, []int{0, 3, 300, length}[g.IntN(4)]) {
		data[g.IntN(length)] = byte(g.Uint32())
	}
	return string(data)
}
