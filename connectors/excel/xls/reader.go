package xls

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/richardlehane/mscfb"

	"github.com/ladle-etl/ladle/connectors/excel/book"
	"github.com/ladle-etl/ladle/loader"
)

// maxStream is the most bytes of records. They are held in memory, since cells may come in any order.
const maxStream = 256 << 20

// Reader is an open workbook.
type Reader struct {
	stream   []byte
	tabs     []book.Tab
	starts   []int // for each tab
	from1904 bool
	formats  book.Formats
	strings  loader.Vector
}

// Open reads a compound file, and all of its workbook but the sheets.
func Open(file io.ReaderAt, size int64) (*Reader, error) {
	compound, err := mscfb.New(file)
	if err != nil {
		return nil, book.Damagedf("%w", err)
	}
	entries := map[string]*mscfb.File{}
	for _, entry := range compound.File {
		if len(entry.Path) == 0 {
			entries[strings.ToLower(entry.Name)] = entry
		}
	}
	entry := cmp.Or(entries["workbook"], entries["book"])
	switch {
	case entries["encryptedpackage"] != nil:
		return nil, errEncrypted()
	case entry == nil:
		return nil, loader.Errorf("the file is an Office document, such as .doc, and no workbook").Hintf("Check the option path.")
	case entry.Size > size:
		return nil, book.Damagedf("it claims %d bytes and has %d", entry.Size, size)
	case entry.Size > maxStream:
		return nil, book.Unreadablef("the workbook is larger than the limit of %d MiB for .xls", maxStream>>20)
	}
	stream := make([]byte, entry.Size)
	for piece := range slices.Chunk(stream, 64<<10) { // the library's time grows with the square of one read
		if _, err := io.ReadFull(entry, piece); err != nil {
			return nil, book.Damagedf("%w", err)
		}
	}
	return openStream(stream)
}

func errEncrypted() error {
	return loader.Errorf("the workbook is encrypted").Hintf("Open it in a spreadsheet program, and save a copy without a password or protection.")
}

// ErrOld gives the refusal of a format before BIFF8.
func ErrOld() error { return book.Unreadablef("the workbook is in the format of Excel 95 or earlier") }

func errCutShort() error { return book.Damagedf("a record ends too early") }

func openStream(stream []byte) (*Reader, error) {
	r, c := &Reader{stream: stream}, &cursor{stream: stream}
	if !c.next() || c.id != recordBOF {
		return nil, book.Damagedf("it does not start as a workbook does")
	}
	if c.word() != biff8 {
		return nil, ErrOld()
	}
	var ids []int
	patterns := map[int]string{}
	for !c.short && c.next() && c.id != recordEOF {
		switch c.id {
		case recordFilePass:
			return nil, errEncrypted()
		case recordDate1904:
			r.from1904 = c.word() == 1
		case recordFormat:
			id := c.word()
			patterns[id] = string(c.appendText(nil, c.word()))
		case recordXF:
			c.skip(2)
			ids = append(ids, c.word())
		case recordBoundSheet:
			start, state, sort := int(c.number(4)), c.byte(), c.byte()
			if name := c.appendText(nil, c.byte()); sort == 0 {
				r.tabs, r.starts = append(r.tabs, book.Tab{Name: string(name), Hidden: state&3 != 0}), append(r.starts, start)
			}
		case recordSST:
			r.readStrings(c)
		}
	}
	if c.short {
		return nil, errCutShort()
	}
	r.formats = book.NewFormats(ids, patterns)
	return r, nil
}

// readStrings stops where the records do, since some programs count more strings than they write.
func (r *Reader) readStrings(c *cursor) {
	c.skip(4)
	for left := c.number(4); left > 0 && !c.short; left-- {
		if ahead := *c; len(c.data) == 0 {
			if !ahead.carryOn() {
				return
			}
			*c = ahead
		}
		r.strings.Extend(c.appendText(r.strings.Data, c.word()))
	}
}

// Tabs lists the worksheets.
func (r *Reader) Tabs() []book.Tab { return r.tabs }

// Close does nothing, as the workbook is in memory.
func (r *Reader) Close() error { return nil }
