package parquet

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// chunk gives the values of a column in one row group.
func (r *reader) chunk(group int, column *parquet.Column) (_ parquet.ColumnChunk, err error) {
	file, meta := r.file, &r.file.Metadata().RowGroups[group].Columns[column.Index()].MetaData
	if err := r.checkPages(meta); err != nil {
		return nil, err
	}
	if needsWidening(column, meta) {
		if r.widened == nil {
			if r.widened, err = r.widen(); err != nil {
				return nil, err
			}
		}
		file = r.widened
	}
	return file.RowGroups()[group].ColumnChunks()[column.Index()], nil
}

// needsWidening reports whether a chunk has only differences of unsigned 32-bit integers. DuckDB
// works them out in 64 bits, which the library refuses from 2^31 up. Read in 64 bits, those of any
// writer give the right low half.
func needsWidening(column *parquet.Column, meta *format.ColumnMetaData) bool {
	logical := column.Type().LogicalType()
	if meta.Type != format.Int32 || logical == nil {
		return false
	}
	integer, is := logical.Value.(*format.IntType)
	return is && !integer.IsSigned && slices.Contains(meta.Encoding, format.DeltaBinaryPacked) &&
		!slices.ContainsFunc(meta.Encoding, func(e format.Encoding) bool {
			return e != format.DeltaBinaryPacked && e != format.RLE && e != format.BitPacked
		})
}

// widen opens the file again, under a footer in which all integers have 64 bits.
func (r *reader) widen() (*parquet.File, error) {
	meta := *r.file.Metadata()
	meta.Schema = slices.Clone(meta.Schema)
	for i, old := range meta.Schema {
		if old.Type.Valid && old.Type.V == format.Int32 {
			meta.Schema[i] = format.SchemaElement{Name: old.Name, Type: old.Type, RepetitionType: old.RepetitionType}
			meta.Schema[i].Type.V = format.Int64
		}
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &meta)
	if err != nil {
		return nil, err
	}
	footer = append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), "PAR1"...)
	return r.openFile(io.NewSectionReader(withFooter{r.content, bytes.NewReader(footer)}, 0, r.content.Size()+int64(len(footer))))
}

// withFooter is a file with a second footer after its end. No read spans both.
type withFooter struct{ file, footer content }

func (w withFooter) ReadAt(p []byte, at int64) (int, error) {
	if at < w.file.Size() {
		return w.file.ReadAt(p, at)
	}
	return w.footer.ReadAt(p, at-w.file.Size())
}
