package server

import "github.com/rollcall/rollcall/internal/store"

// serveArrivals stands in for a pushing client when items came by another way, such as an import.
func (s *Server) serveArrivals() {
	c := &client{server: s}
	var err error
	c.ticket, err = s.store.Apply(false, func(w store.Writer) error {
		s.pusher = c
		s.keyspace.In(w, store.Database(0)).ServeWaiters()
		return nil
	})
	c.wake(err)
}
