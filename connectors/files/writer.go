package files

import (
	"context"
	"io"

	"github.com/ladle-etl/ladle/loader"
)

// Writer is what one kind of file adds to the behaviour that all file outputs share.
// It checks the fields that are to be written, changes nothing, and gives what begins a file.
type Writer func(scope *loader.Scope, fields []loader.Field) (Begin, error)

// Begin starts one file. Several files of a step may be open at once, on one goroutine.
type Begin func(part *Part) (Encoder, error)

// Part is one file that is being written. What it is given is buffered, and compressed
// as its name asks. In a dry run it is dropped.
type Part struct {
	io.Writer
	Name string // as the user would write it
	// Old is set under the option append, if the file has content. The bytes follow that content.
	Old *Source
}

// Encoder writes the rows of one file.
type Encoder interface {
	// Write adds rows. If it blames a row, with Error.InRow, it has added none.
	Write(ctx context.Context, batch *loader.Batch) error
	// Close ends the file. It is not called once the run has failed.
	Close() error
}

// Discarder is an encoder that has something to release if the run fails before its Close.
type Discarder interface {
	Discard()
}
