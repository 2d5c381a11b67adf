package store

// A Handle lets the public type DB hold a store without showing its methods.
type Handle struct{ store *Store }

// Handle returns one for the store.
func (s *Store) Handle() Handle { return Handle{s} }

func (h Handle) held() *Store { return h.store }

// Of returns the store of a type that embeds a Handle.
func Of(db interface{ held() *Store }) *Store { return db.held() }
