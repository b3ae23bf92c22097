package files

import (
	"io"
	"sync"
)

// behind lets one chunk be packed and written while the next is being made. Its errors come a chunk late.
type behind struct {
	to               io.WriteCloser
	filling, writing []byte
	busy             sync.WaitGroup
	err              error
}

func (b *behind) Write(p []byte) (int, error) {
	const chunk = 512 << 10
	if b.filling = append(b.filling, p...); len(b.filling) < chunk {
		return len(p), nil
	}
	if b.busy.Wait(); b.err != nil {
		return 0, b.err
	}
	b.filling, b.writing = b.writing[:0], b.filling
	b.busy.Go(func() { _, b.err = b.to.Write(b.writing) })
	return len(p), nil
}

func (b *behind) Close() error {
	if b.busy.Wait(); b.err != nil {
		return b.err
	}
	if _, err := b.to.Write(b.filling); err != nil {
		return err
	}
	return b.to.Close()
}
