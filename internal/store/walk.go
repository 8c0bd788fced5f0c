package store

import "context"

// walkStep is how many keys one transaction of a walk visits: about a millisecond's worth.
const walkStep = 4096

// Walk visits in order the live keys of a space that begin with prefix, until
// visit returns false. It takes many short transactions, so it holds nobody up,
// and sees every key that exists throughout. Visit must not use the transaction
// to read keys.
func Walk(ctx context.Context, s Transactor, space Space, prefix string, visit func(tx Reader, name string, info Info) bool) error {
	end := PrefixEnd(prefix)
	for from, more := prefix, true; more; {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := s.View(func(tx Reader) error {
			more = false
			now, left := tx.Now(), walkStep
			tx.Scan(space, from, end, func(name string, info Info) bool {
				if left--; left < 0 {
					from, more = name, true
					return false
				}
				return info.Expired(now) || visit(tx, name, info)
			})
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
