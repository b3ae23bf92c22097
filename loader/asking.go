package loader

import "context"

// Asker is a connection that answers queries.
type Asker interface {
	// Ask runs one query and visits its rows. It refuses any other statement.
	Ask(ctx context.Context, query string, visit func([]Field, *Batch) error) error
	Close() error
}

// ConnectToAsk opens a connection outside the run's transactions, which the step must close.
func (s *Scope) ConnectToAsk(ctx context.Context, name string) (Asker, error) {
	all := s.run.connections
	all.mu.Lock()
	profile, err := s.node.options.variables.profile(all.profiles, name)
	if all.mu.Unlock(); err != nil {
		return nil, err
	}
	access := all.access
	access.ReadOnly = true
	connection, err := all.connect(ctx, profile, access)
	if asker, answers := connection.(Asker); answers || err != nil {
		return asker, err
	}
	_ = connection.Close() // nothing was done with it
	return nil, Invalidf("connection %s is not a SQL database", name)
}
