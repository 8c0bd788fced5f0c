package script

import (
	"iter"
	"strconv"
	"strings"
)

var structLibrary = library{"pack": packStruct, "unpack": unpackStruct, "size": structSize}

const maxIntegerSize = 32

// A field is one option of a struct's format. Its kind is 'x' for padding,
// 'c' or 's' for a string of fixed size or ended by zero, and else a number.
type field struct {
	layout
	kind      byte
	alignment int
}

// padding returns how many bytes go before the field at this offset.
func (d field) padding(offset int) int {
	if d.kind == 'c' || d.size == 0 {
		return 0
	}
	return -offset & (min(d.size, d.alignment) - 1)
}

// fields yields the fields of the format in the first argument.
func (f frame) fields() iter.Seq[field] {
	return func(yield func(field) bool) {
		format, bigEndian, alignment := f.text(1), false, 1
		sizeOr := func(absent int) int {
			digits, rest := cutDigits(format)
			if format = rest; digits == "" {
				return absent
			}
			size, err := strconv.ParseInt(digits, 10, 32)
			if err != nil {
				f.fail("integral size overflow")
			}
			return int(size)
		}
		for format != "" {
			f.runner.budget.step()
			d := field{kind: format[0], alignment: alignment}
			d.bigEndian, d.signed, format = bigEndian, inClass(d.kind, 'l'), format[1:]
			switch d.kind {
			case ' ':
				continue
			case '<', '>':
				bigEndian = d.kind == '>'
				continue
			case '!':
				if alignment = sizeOr(8); alignment == 0 || alignment&(alignment-1) != 0 {
					f.fail("alignment " + strconv.Itoa(alignment) + " is not a power of 2")
				}
				continue
			case 'b', 'B', 'x':
				d.size = 1
			case 'h', 'H':
				d.size = 2
			case 'l', 'L', 'T':
				d.size = 8
			case 'i', 'I':
				if d.size = sizeOr(4); d.size > maxIntegerSize {
					f.fail("integral size " + strconv.Itoa(d.size) + " is larger than limit of 32")
				}
			case 'f':
				d.size, d.float = 4, true
			case 'd':
				d.size, d.float = 8, true
			case 'c':
				d.size = sizeOr(1)
			case 's':
			default:
				f.badArgument(1, "invalid format option '"+string(d.kind)+"'")
			}
			if !yield(d) {
				return
			}
		}
	}
}

func packStruct(f frame) int {
	out, arg := f.builder(), 2
	for d := range f.fields() {
		out.addBytes(make([]byte, d.padding(out.text.Len()))...)
		switch d.kind {
		case 'x':
			out.addBytes(0)
			continue
		case 's':
			out.add(f.text(arg))
			out.addBytes(0)
		case 'c':
			s := f.text(arg)
			if len(s) < d.size {
				f.badArgument(arg, "string too short")
			} else if d.size > 0 {
				s = s[:d.size]
			}
			out.add(s)
		default:
			d.write(&out, f.number(arg))
		}
		arg++
	}
	return f.returns(out.value())
}

func unpackStruct(f frame) int {
	data, offset, results := f.text(2), f.integerOr(3, 1)-1, 0
	if offset < 0 {
		f.badArgument(3, "offset must be 1 or greater")
	}
	for d := range f.fields() {
		offset += d.padding(offset)
		if d.kind == 'c' && d.size == 0 {
			size, ok := toNumber(f.Get(-1))
			if !ok || results == 0 {
				f.fail("format 'c0' needs a previous size")
			}
			f.Pop(1)
			d.size, results = int(truncate(size)), results-1
		}
		if d.size < 0 || d.size > len(data)-offset {
			f.badArgument(2, "data string too short")
		}
		switch rest := data[offset:]; d.kind {
		case 'x':
		case 's':
			s, _, ended := strings.Cut(rest, "\x00")
			if !ended {
				f.fail("unfinished string in data")
			}
			d.size, results = len(s)+1, results+f.returnText(s)
		case 'c':
			results += f.returnText(rest[:d.size])
		default:
			results += f.returnNumber(d.read(rest))
		}
		offset += d.size
	}
	return results + f.returnInt(offset+1)
}

func structSize(f frame) int {
	size := 0
	for d := range f.fields() {
		if d.kind == 's' || d.kind == 'c' && d.size == 0 {
			f.badArgument(1, "options 'c0' - 's' have undefined sizes")
		}
		size += d.padding(size) + d.size
	}
	return f.returnInt(size)
}
