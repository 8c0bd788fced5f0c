package redisnet

import "github.com/redis/rueidis"

// A Reply is what a server answered. The functions here give the zero value for one of another shape.
type Reply = rueidis.RedisMessage

// Text returns a string, plain or verbatim.
func Text(r Reply) string {
	s, _ := r.ToString()
	return s
}

// Bytes returns a string, which is read-only.
func Bytes(r Reply) (data []byte) {
	if r.IsString() {
		data, _ = r.AsBytes()
	}
	return data
}

// Number returns an integer, or a string that spells one.
func Number(r Reply) (n int64) {
	if r.IsInt64() || r.IsString() {
		n, _ = r.AsInt64()
	}
	return n
}

// Elements returns an array.
func Elements(r Reply) (all []Reply) {
	if r.IsArray() {
		all, _ = r.ToArray()
	}
	return all
}

// Element returns one element of an array.
func Element(r Reply, i int) Reply {
	if all := Elements(r); i < len(all) {
		return all[i]
	}
	return Reply{}
}
