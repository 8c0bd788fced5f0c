package cluster

import (
	"sort"

	"github.com/rollcall/rollcall/internal/store"
)

// nodeBytes weighs the round trips of a scan against what one changed record rewrites.
const nodeBytes = 16 << 10

// An edit gives a path a record, which may be missing.
type edit struct {
	path   path
	record *record
}

// An item is a path with its encoded record or child.
type item struct {
	path path
	data []byte
}

// treeWriter makes a new tree that shares the unchanged nodes of an old one.
type treeWriter struct {
	blobs *blobs
	stage *stage
	// dropped is told each blob that the replaced nodes and records had.
	dropped func(blobID)
}

// write returns the root of the tree with the edits, which are in order.
func (w treeWriter) write(root blobID, edits []edit) (blobID, error) {
	if len(edits) == 0 {
		return root, nil
	}
	branches, err := w.rewrite(root, edits)
	for len(branches) > 1 && err == nil {
		branches, err = w.pack(innerNode, branches)
	}
	if len(branches) == 0 || err != nil {
		return blobID{}, err
	}
	return decodeBlobID(&store.Decoder{Rest: branches[0].data}), nil
}

// rewrite returns the nodes that take the place of one, as items of its parent.
func (w treeWriter) rewrite(id blobID, edits []edit) ([]item, error) {
	n, err := w.blobs.node(id)
	if err != nil {
		return nil, err
	}
	if id.exists() {
		w.dropped(id)
	}
	if n.children == nil {
		return w.rewriteLeaf(n, edits)
	}
	var items []item
	for at, child := range n.children {
		own := len(edits)
		if at+1 < len(n.paths) {
			own = sort.Search(own, func(i int) bool { return edits[i].path >= n.paths[at+1] })
		}
		if own == 0 {
			items = append(items, item{n.paths[at], child.appendTo(nil)})
			continue
		}
		branches, err := w.rewrite(child, edits[:own])
		if err != nil {
			return nil, err
		}
		items, edits = append(items, branches...), edits[own:]
	}
	return w.pack(innerNode, items)
}

func (w treeWriter) rewriteLeaf(n *node, edits []edit) ([]item, error) {
	var items []item
	keep := func(p path, r *record) {
		if r.exists() {
			items = append(items, item{p, r.appendTo(nil)})
		}
	}
	at := 0
	for _, e := range edits {
		for ; at < len(n.paths) && n.paths[at] <= e.path; at++ {
			if n.paths[at] < e.path {
				keep(n.paths[at], n.records[at])
			} else if err := w.blobs.eachBlob(n.records[at], w.dropped); err != nil {
				return nil, err
			}
		}
		keep(e.path, e.record)
	}
	for ; at < len(n.paths); at++ {
		keep(n.paths[at], n.records[at])
	}
	return w.pack(leafNode, items)
}

// pack writes the items into nodes of about equal size, each with at least two unless there is only one.
func (w treeWriter) pack(kind byte, items []item) (branches []item, err error) {
	total := 0
	for _, it := range items {
		total += len(it.path) + len(it.data)
	}
	target := total / (total/nodeBytes + 1)
	for len(items) > 0 {
		data, n := []byte{kind}, 0
		for ; n < len(items) && (n < 2 || len(data) < target); n++ {
			data = append(store.AppendSized(data, string(items[n].path)), items[n].data...)
		}
		id, err := w.stage.add(data)
		if err != nil {
			return nil, err
		}
		branches, items = append(branches, item{items[0].path, id.appendTo(nil)}), items[n:]
	}
	return branches, nil
}
