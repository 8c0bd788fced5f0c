package script

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

var msgpackLibrary = library{"pack": packMessages, "unpack": unpackMessages}

// maxPackNesting is how deep Redis packs tables. Deeper ones become nil.
const maxPackNesting = 16

// MessagePack's tags. Where there are several sizes, each tag is for twice the bytes of the last.
const (
	tagShortMap    = 0x80
	tagShortArray  = 0x90
	tagShortString = 0xa0
	tagNil         = 0xc0
	tagFalse       = 0xc2
	tagTrue        = 0xc3
	tagFloat32     = 0xca
	tagFloat64     = 0xcb
	tagUint8       = 0xcc
	tagInt8        = 0xd0
	tagInt64       = 0xd3
	tagString8     = 0xd9
	tagArray16     = 0xdc
	tagMap16       = 0xde
	tagNegative    = 0xe0
)

func packMessages(f frame) int {
	if f.GetTop() == 0 {
		f.badArgument(0, "MessagePack pack needs input.")
	}
	p := packer{f.builder()}
	for i := 1; i <= f.GetTop(); i++ {
		p.pack(f.Get(i), 0)
	}
	return f.returns(p.value())
}

type packer struct{ builder }

func (p *packer) pack(value lua.LValue, depth int) {
	switch v := value.(type) {
	case lua.LBool:
		if v {
			p.addBytes(tagTrue)
		} else {
			p.addBytes(tagFalse)
		}
	case lua.LNumber:
		p.number(float64(v))
	case lua.LString:
		p.header(len(v), 32, tagShortString, tagString8, 1)
		p.add(string(v))
	case *lua.LTable:
		p.table(v, depth+1)
	default:
		p.addBytes(tagNil)
	}
}

func (p *packer) table(t *lua.LTable, depth int) {
	if depth > maxPackNesting {
		p.addBytes(tagNil)
		return
	}
	count, highest := p.budget.shape(t)
	if count == highest {
		p.header(count, 16, tagShortArray, tagArray16, 2)
		for i := range count {
			p.pack(item(t, i+1), depth)
		}
		return
	}
	p.header(count, 16, tagShortMap, tagMap16, 2)
	for key, value := range entries(t) {
		p.pack(key, depth)
		p.pack(value, depth)
	}
}

func (p *packer) number(n float64) {
	switch integral := float64(truncate(n)) == n; {
	case integral && -32 <= n && n <= math.MaxInt8:
		p.addBytes(byte(int8(n)))
	case integral && n > 0:
		p.integer(n, tagUint8, 1)
	case integral:
		p.integer(n, tagInt8, 1)
	case float64(float32(n)) == n:
		p.addBytes(tagFloat32)
		layout{size: 4, float: true, bigEndian: true}.write(&p.builder, n)
	default:
		p.addBytes(tagFloat64)
		layout{size: 8, float: true, bigEndian: true}.write(&p.builder, n)
	}
}

// header writes a length, inside the short tag if it is below shortLimit.
func (p *packer) header(length, shortLimit int, shortTag, tag byte, size int) {
	if length < shortLimit {
		p.addBytes(shortTag | byte(length))
	} else {
		p.integer(float64(length), tag, size)
	}
}

// integer writes n in the fewest bytes, given the tag for the smallest size.
func (p *packer) integer(n float64, tag byte, size int) {
	for n >= math.Ldexp(1, 8*size) || n < -math.Ldexp(1, 8*size-1) {
		tag, size = tag+1, 2*size
	}
	p.addBytes(tag)
	layout{size: size, bigEndian: true}.write(&p.builder, n)
}

func unpackMessages(f frame) int {
	u, results := unpacker{f, f.text(1)}, 0
	for u.rest != "" {
		results += f.returns(u.unpack(0))
	}
	return results
}

type unpacker struct {
	frame frame
	rest  string
}

func (u *unpacker) take(n int) (data string) {
	if n > len(u.rest) {
		u.frame.fail("Missing bytes in input.")
	}
	data, u.rest = u.rest[:n], u.rest[n:]
	return data
}

func (u *unpacker) number(l layout) lua.LNumber {
	l.bigEndian = true
	return lua.LNumber(l.read(u.take(l.size)))
}

func (u *unpacker) length(size int) int { return int(u.number(layout{size: size})) }

func (u *unpacker) unpack(depth int) lua.LValue {
	u.frame.runner.budget.step()
	if depth > maxNesting {
		u.frame.fail("stack overflow (too many nested tables)")
	}
	switch tag := u.take(1)[0]; {
	case tag < tagShortMap || tag >= tagNegative:
		return integerValue(int64(int8(tag)))
	case tag < tagShortArray:
		return u.fields(int(tag-tagShortMap), depth+1)
	case tag < tagShortString:
		return u.items(int(tag-tagShortArray), depth+1)
	case tag < tagNil:
		return lua.LString(u.take(int(tag - tagShortString)))
	case tag == tagNil:
		return lua.LNil
	case tag == tagFalse || tag == tagTrue:
		return lua.LBool(tag == tagTrue)
	case tag == tagFloat32 || tag == tagFloat64:
		return u.number(layout{size: 4 << (tag - tagFloat32), float: true})
	case tagUint8 <= tag && tag <= tagInt64:
		return u.number(layout{size: 1 << ((tag - tagUint8) % 4), signed: tag >= tagInt8})
	case tag >= tagMap16:
		return u.fields(u.length(2<<(tag-tagMap16)), depth+1)
	case tag >= tagArray16:
		return u.items(u.length(2<<(tag-tagArray16)), depth+1)
	case tag >= tagString8:
		return lua.LString(u.take(u.length(1 << (tag - tagString8))))
	default:
		return u.frame.fail("Bad data format in input.")
	}
}

func (u *unpacker) items(count, depth int) lua.LValue {
	t := u.frame.CreateTable(1, 0)
	for i := range count {
		t.RawSetInt(i+1, u.unpack(depth))
	}
	return t
}

func (u *unpacker) fields(count, depth int) lua.LValue {
	t := u.frame.CreateTable(0, 1)
	for range count {
		u.frame.RawSet(t, u.unpack(depth), u.unpack(depth))
	}
	return t
}
