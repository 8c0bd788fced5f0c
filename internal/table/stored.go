package table

import "github.com/rollcall/rollcall"

// Events has a row for each name.
func Events(events []rollcall.EventInfo) *Table {
	t := New(TextColumn("name"), TextColumn("kind"), IntegerColumn("days"), TextColumn("first"), TextColumn("last"),
		IntegerColumn("entries"), IntegerColumn("bytes"), IntegerColumn("redis_bytes"))
	for _, e := range events {
		dated := e.Days > 0
		t.Add(Text(e.Name), Text(string(e.Kind)), Count(e.Days).When(dated), Day(e.First).When(dated), Day(e.Last).When(dated),
			Count(e.Entries).When(e.Kind != rollcall.KindUV), Bytes(e.Bytes), Bytes(e.RedisBytes))
	}
	return t
}

// Memory has a row for each of the largest keys.
func Memory(m rollcall.Memory) *Table {
	t := New(TextColumn("key"), TextColumn("type"), IntegerColumn("bytes"), IntegerColumn("redis_bytes"))
	for _, k := range m.Largest {
		t.Add(Text(k.Key), Text(k.Type), Bytes(k.Bytes), Bytes(k.RedisBytes))
	}
	return t
}

// Forgotten has a row for each name that was erased, and then for each that was left.
func Forgotten(f rollcall.Forgotten, dryRun bool) *Table {
	t := New(TextColumn("action"), TextColumn("name"), TextColumn("kind"), IntegerColumn("db"), IntegerColumn("keys"), TextColumn("reason"))
	add := func(action string, traces []rollcall.Trace) {
		for _, r := range traces {
			t.Add(Text(action), Text(r.Name), Text(string(r.Kind)), Count(r.Database), Count(r.Keys), Text(string(r.Reason)))
		}
	}
	if dryRun {
		add("would erase", f.Erased)
		add("would leave", f.Left)
	} else {
		add("erased", f.Erased)
		add("left", f.Left)
	}
	return t
}

// Trimmed has one row.
func Trimmed(event string, trimmed rollcall.Trimmed) *Table {
	t := New(TextColumn("event"), IntegerColumn("days"), TextColumn("first"), TextColumn("last"), IntegerColumn("keys"), IntegerColumn("bytes"))
	dropped := trimmed.Days > 0
	t.Add(Text(event), Count(trimmed.Days), Day(trimmed.First).When(dropped), Day(trimmed.Last).When(dropped), Count(trimmed.Keys), Bytes(trimmed.Bytes))
	return t
}
