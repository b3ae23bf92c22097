package text

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/loader"
)

// Cells is a run of rows that come already split, as those of a spreadsheet do. None is
// blank, and all are as wide. Batches point into the data, where each value stays in its place.
type Cells struct {
	Data  []byte        // without spare capacity
	Spans []loader.Span // row by row
	Lines []int64
	Done  float64
}

// Sheet is rows of cells to be judged as those of a text file are.
type Sheet struct {
	Name  string // for messages
	Width int
	// Start begins a pass. Its result gives runs of rows, and then one without any.
	Start func() func() (Cells, error)
	// Placed says that the rows start where the user said, so no title is looked for.
	Placed bool
}

// SheetOptions are the options that say which rows of a Sheet are data.
func SheetOptions() []loader.Option {
	return slices.DeleteFunc(inputOptions(), func(option loader.Option) bool {
		return !slices.Contains([]string{"header", "names", "skip", "skip_below", "footer", "trim", "nulls", "totals"}, option.Name)
	})
}

// Judge tells the header and data of sheets from their other rows.
type Judge struct{ settings settings }

// NewJudge reads the options of SheetOptions. The caller applies skip and trim.
func NewJudge(options *loader.Options) (*Judge, error) {
	s := readSettings(options)
	s.ragged, s.footerStated = true, options.Has("footer")
	return &Judge{*s}, s.checkNames(options)
}

// Verdict is a sheet as a table.
type Verdict struct {
	*files.Table
	Header     []string // as written, up to the last column that has a name or values near the top
	HeaderLine int64    // zero if there is none
}

// Open judges the top of a sheet, which has a row at least unless names are given.
func (j *Judge) Open(ctx context.Context, sheet Sheet) (*Verdict, error) {
	settings := j.settings
	settings.headerStated = settings.headerStated || sheet.Placed
	// No value is ever in quotes.
	l := &layout{syntax: syntax{separator: ", ", quote: "\xff"}, source: &files.Source{Name: sheet.Name}, settings: &settings, sheet: &sheet}
	var top []sampleRow
	for s := newSheetSplitter(&sheet, settings.footer); len(top) < sampleRows && !s.ended; {
		c, _, err := s.next(ctx)
		if err != nil {
			return nil, err
		}
		if len(c.rows) > sampleRows+settings.footer {
			c.rows, c.last = c.rows[:sampleRows], false
		}
		top = l.addSample(top, c)
	}
	if settings.header && len(top) == 0 {
		return nil, loader.Errorf("the sheet has no header").At(l.source.Place(0))
	}
	if err := l.judge(top); err != nil {
		return nil, err
	}
	verdict := &Verdict{Table: l.table(), Header: l.header}
	if settings.header {
		verdict.HeaderLine = top[l.leadRows-1-settings.skipBelow].line
	}
	return verdict, nil
}

// sheetSplitter gives the rows of a sheet as a splitter does those of a file.
type sheetSplitter struct {
	more     func() (Cells, error)
	width    int
	holdBack int
	ahead    Cells
	line     int64
	rows     []row
	ended    bool
}

func newSheetSplitter(sheet *Sheet, holdBack int) *sheetSplitter {
	return &sheetSplitter{more: sheet.Start(), width: sheet.Width, holdBack: holdBack}
}

func (s *sheetSplitter) next(ctx context.Context) (c chunk, done float64, err error) {
	var cells Cells
	for len(cells.Lines) == 0 && !s.ended {
		cells = s.ahead
		if err := s.readAhead(ctx); err != nil {
			return c, 0, err
		}
	}
	if s.ended {
		cells = cells.followedBy(s.ahead)
	}
	s.rows = s.rows[:0]
	for i, line := range cells.Lines {
		s.rows = append(s.rows, row{line: line, first: int32(i * s.width), end: int32((i + 1) * s.width), afterBlank: line > s.line+1})
		s.line = line
	}
	cells.compose()
	return chunk{data: cells.Data, cells: cells.Spans, rows: s.rows, last: s.ended}, cells.Done, nil
}

// readAhead gathers the rows that are held back, or as many as are left.
func (s *sheetSplitter) readAhead(ctx context.Context) error {
	for s.ahead = (Cells{}); len(s.ahead.Lines) <= s.holdBack && !s.ended; {
		more, err := s.more()
		if err != nil {
			return err
		}
		s.ahead, s.ended = s.ahead.followedBy(more), len(more.Lines) == 0
	}
	return ctx.Err()
}

func (c Cells) followedBy(next Cells) Cells {
	if len(c.Lines) == 0 {
		return next
	}
	shift := uint32(len(c.Data))
	for _, span := range next.Spans {
		if span != loader.NullSpan {
			span = loader.Span{Start: span.Start + shift, End: span.End + shift}
		}
		c.Spans = append(c.Spans, span)
	}
	return Cells{append(c.Data, next.Data...), c.Spans, append(c.Lines, next.Lines...), next.Done}
}

// compose joins letters with their accents.
func (c Cells) compose() {
	for i, span := range c.Spans {
		if span != loader.NullSpan && !isASCII(c.Data[span.Start:span.End]) {
			c.Spans[i].End = span.Start + uint32(compose(c.Data[span.Start:span.End]))
		}
	}
}

func isASCII(text []byte) bool {
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		seen |= binary.LittleEndian.Uint64(text)
	}
	for _, c := range text {
		seen |= uint64(c)
	}
	return seen&highBits == 0
}

// mostNotes is how many rows at the end of a sheet are looked at for notes.
const mostNotes = 20

func (r *rowReader) readSheet(ctx context.Context) error {
	s := newSheetSplitter(r.sheet, r.settings.footer+mostNotes)
	return r.readChunks(ctx, func() (chunk, float64, error) {
		c, done, err := s.next(ctx)
		if err == nil && c.last && !r.settings.footerStated && r.totals != keepTotals && r.pass.Wanted == 0 {
			err = r.checkNotes(c)
		}
		return c, done, err
	})
}

// checkNotes refuses last rows of one value each, below rows of more, that a blank row sets
// apart or that are worded as a sentence. In a text file they would have too few fields.
func (r *rowReader) checkNotes(c chunk) error {
	rows := c.rows[min(r.lead, len(c.rows)):]
	first, noted := len(rows), -1
	for ; first > 0 && filled(c.strings(rows[first-1])) == 1; first-- {
		last := rows[first-1]
		value := strings.Join(c.strings(last), "")
		if last.afterBlank || len(r.fields) > 2 && (strings.Count(value, " ") > 2 || strings.Contains(value, ": ")) {
			noted = first - 1
		}
	}
	if noted < 0 || first == 0 {
		return nil
	}
	return loader.Errorf("the row %s looks like a note below the data", loader.Show(strings.Join(c.strings(rows[noted]), ""))).
		At(r.source.Place(rows[noted].line)).Hintf("Set the option footer to %d to drop it and what follows, or to 0 to load it.", len(rows)-noted)
}
