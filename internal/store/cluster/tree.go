package cluster

import (
	"slices"

	"github.com/rollcall/rollcall/internal/store"
)

// A path orders a key in the tree: its space as a byte, and then its name.
type path string

func pathOf(key store.Key) path { return path(string([]byte{byte(key.Space)}) + key.Name) }

func (p path) key() store.Key { return store.Space(p[0]).Key(string(p[1:])) }

// pathRange bounds names of one space. An empty to is its end.
func pathRange(space store.Space, from, to string) (first, end path) {
	if to == "" {
		return pathOf(space.Key(from)), pathOf((space + 1).Key(""))
	}
	return pathOf(space.Key(from)), pathOf(space.Key(to))
}

// A node is one blob of the tree of records. For each path, in order, a leaf
// has a record, and an inner node has the child that begins there.
type node struct {
	paths    []path
	records  []*record
	children []blobID
	size     int
}

// The first byte of a node.
const leafNode, innerNode = 0, 1

func (n *node) memSize() int { return n.size }

// childFor returns the position of the child that would hold a path.
func (n *node) childFor(p path) int {
	at, found := slices.BinarySearch(n.paths, p)
	if found {
		return at
	}
	return max(at-1, 0)
}

// node returns an empty leaf for the id that names none.
func (b *blobs) node(id blobID) (*node, error) {
	if !id.exists() {
		return new(node), nil
	}
	if n, cached := b.nodes.GetIfPresent(id); cached {
		return n, nil
	}
	var n *node
	err := b.read([]blobID{id}, func(_ blobID, data []byte) (err error) { n, err = b.decodeNode(id, data); return err })
	return n, err
}

// decodeNode also puts the node in the cache.
func (b *blobs) decodeNode(id blobID, data []byte) (*node, error) {
	const itemOverhead = 160
	n, d := &node{size: len(data)}, &store.Decoder{Rest: data}
	for kind := d.Number(); d.More(); n.size += itemOverhead {
		if n.paths = append(n.paths, path(d.Sized())); kind == innerNode {
			n.children = append(n.children, decodeBlobID(d))
			continue
		}
		r := b.decodeRecord(d)
		if n.records = append(n.records, r); r.value != nil && r.Kind == store.Bits && d.Err == nil {
			n.size += r.value.memSize()
		}
	}
	if d.Err != nil {
		return nil, d.Err
	}
	b.nodes.Set(id, n)
	return n, nil
}

// record looks a path up in a leaf.
func (n *node) record(p path) *record {
	if at, found := slices.BinarySearch(n.paths, p); found {
		return n.records[at]
	}
	return missing
}

// find looks a path up in the tree under a node.
func (b *blobs) find(id blobID, p path) (*record, error) {
	n, err := b.node(id)
	switch {
	case err != nil:
		return nil, err
	case n.children != nil:
		return b.find(n.children[n.childFor(p)], p)
	}
	return n.record(p), nil
}

// findAll looks paths up together, with a round trip for each level of the tree instead of each node.
func (b *blobs) findAll(root blobID, paths []path) (map[path]*record, error) {
	found := make(map[path]*record, len(paths))
	for level := (map[blobID][]path{root: paths}); root.exists() && len(level) > 0; {
		below := make(map[blobID][]path)
		descend := func(id blobID, n *node) {
			for _, p := range level[id] {
				if n.children == nil {
					found[p] = n.record(p)
				} else {
					child := n.children[n.childFor(p)]
					below[child] = append(below[child], p)
				}
			}
		}
		var absent []blobID
		for id := range level {
			if n, cached := b.nodes.GetIfPresent(id); cached {
				descend(id, n)
			} else {
				absent = append(absent, id)
			}
		}
		err := b.read(absent, func(id blobID, data []byte) error {
			n, err := b.decodeNode(id, data)
			if err == nil {
				descend(id, n)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		level = below
	}
	return found, nil
}

// scan visits in order the records under a node from first up to end, until visit returns false.
func (b *blobs) scan(id blobID, first, end path, visit func(path, *record) bool) (more bool, err error) {
	n, err := b.node(id)
	if err != nil {
		return false, err
	}
	for at := n.childFor(first); at < len(n.paths) && n.paths[at] < end; at++ {
		if n.children != nil {
			more, err = b.scan(n.children[at], first, end, visit)
		} else {
			more = n.paths[at] < first || visit(n.paths[at], n.records[at])
		}
		if !more {
			return false, err
		}
	}
	return true, nil
}
