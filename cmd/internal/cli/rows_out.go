package cli

// rowsOut is standard output for a step that writes rows to it. From its first write on,
// what the command itself prints goes to stderr, so that a pipe gets nothing but the rows.
type rowsOut struct{ *app }

func (r rowsOut) Write(rows []byte) (int, error) {
	r.out.mu.Lock()
	r.out.writer = r.process.Stderr
	r.out.mu.Unlock()
	return r.process.Stdout.Write(rows)
}
