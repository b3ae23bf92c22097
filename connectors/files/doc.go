// Package files is what all file formats share.
//
// NewInput makes a source step of a Format, which only has to say what fields a file
// has and to give its batches. The step finds the files, matches their fields, applies
// types and masks, counts progress, and can be read again. A Source opens as a stream
// of bytes or of text, or for random access.
//
// NewOutput makes a step of a Writer, which only has to encode batches. The step picks
// the fields, splits, compresses and appends, and writes aside until the run has succeeded.
package files
