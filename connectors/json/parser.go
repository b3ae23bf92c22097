package json

import (
	"bytes"
	"errors"

	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/connectors/nested"
	"github.com/ladle-etl/ladle/loader"
)

// parser reads any number of JSON values, one after another. Its token is a closing
// bracket, or all that leads up to a value and the value itself or its opening bracket.
type parser struct {
	window *nested.Window
	data   []byte
	pos    int
	line   int64
	to     nested.Handler
	item   nested.Item

	closers []byte // of the open arrays and objects
	fresh   bool   // the innermost has nothing in it yet

	inField   bool
	lines     bool // the file is JSON Lines, as far as is known
	inLine    bool // the present value must end on its line
	start     int  // of that line's value
	startLine int64

	name, value []byte // room for strings with escapes
}

func newParser() nested.Parser { return new(parser).parse }

func hasLinesName(name string) bool {
	extension := files.Extension(name)
	return extension == ".jsonl" || extension == ".ndjson" || extension == ".jsonlines"
}

func (p *parser) parse(window *nested.Window, source *files.Source, to nested.Handler) error {
	*p = parser{window: window, data: window.Data, line: 1, to: to, closers: p.closers[:0], name: p.name, value: p.value, inField: source == nil}
	p.lines = !p.inField && hasLinesName(source.Name)
	for {
		pos, line := p.pos, p.line
		err := p.token()
		if err == nil {
			continue
		}
		if errors.Is(err, nested.ErrShort) {
			switch {
			case !window.Final:
				p.pos, p.line = pos, line
				err = p.more()
			case len(p.closers) == 0 && p.pos == len(p.data):
				return nil
			default:
				err = p.fail(loader.Errorf("the text ends inside a value").Hintf("It may be cut short, or lack a closing quote or bracket."))
			}
		}
		if bad, ok := errors.AsType[nested.Malformed](err); ok {
			if p.inField {
				return to.Abandon(bad.Fault, nil)
			}
			err = p.skipLine(bad.Fault)
		}
		if err != nil {
			return err
		}
	}
}

func (p *parser) more() error {
	keep := p.pos
	if p.inLine {
		keep = min(p.start, p.pos)
	} else if blank := p.data[keep:]; len(bytes.TrimLeft(blank, " \t\r\n")) == 0 {
		p.line += int64(bytes.Count(blank, []byte{'\n'}))
		keep, p.pos = len(p.data), len(p.data)
	}
	err := p.window.More(keep, p.line)
	p.data, p.pos, p.start = p.window.Data, p.pos-keep, p.start-keep
	return err
}

// skipLine abandons a malformed line of JSON Lines. Elsewhere there is no place to go on from.
func (p *parser) skipLine(fault *loader.Error) error {
	if !p.inLine {
		return fault
	}
	end := bytes.IndexByte(p.data[p.start:], '\n')
	for ; end < 0 && !p.window.Final; end = bytes.IndexByte(p.data[p.start:], '\n') {
		if err := p.more(); err != nil {
			return err
		}
	}
	if end < 0 {
		end = len(p.data) - p.start
	}
	text := bytes.TrimSpace(p.data[p.start : p.start+end])
	p.pos, p.line, p.closers, p.inLine = p.start+end, p.startLine, p.closers[:0], false
	return p.to.Abandon(fault, text)
}

func (p *parser) fail(fault *loader.Error) error {
	return nested.Malformed{Fault: fault.At(loader.Place{Line: p.line})}
}

// next passes over spaces, and gives the byte after them without taking it. It gives zero at the end of the window.
func (p *parser) next() byte {
	if p.pos < len(p.data) && p.data[p.pos] > ' ' {
		return p.data[p.pos]
	}
	return p.afterSpaces()
}

func (p *parser) afterSpaces() byte {
	for ; p.pos < len(p.data); p.pos++ {
		switch c := p.data[p.pos]; {
		case c == ' ' || c == '\t' || c == '\r':
		case c == '\n' && !p.inLine:
			p.line++
		default:
			return c
		}
	}
	return 0
}

func (p *parser) token() error {
	p.item.Name, p.item.Whole = nil, false
	if len(p.closers) == 0 {
		p.inLine = false
		return p.document(p.next())
	}
	c, closer := p.next(), p.closers[len(p.closers)-1]
	if c == closer {
		return p.close()
	}
	if !p.fresh {
		if c != ',' {
			return p.unexpected("a comma or " + string(closer))
		}
		p.pos++
		c = p.next()
	}
	if closer == '}' {
		if c != '"' {
			return p.unexpected("a name in double quotes")
		}
		var err error
		if p.item.Name, err = p.text(&p.name); err != nil {
			return err
		}
		if p.next() != ':' {
			return p.unexpected("a colon")
		}
		p.pos++
		c = p.next()
	}
	return p.anyValue(c)
}

func (p *parser) document(c byte) error {
	if p.pos+1 >= len(p.data) && (!p.window.Final || p.pos == len(p.data)) {
		return nested.ErrShort
	}
	// An object that is spread over lines has nothing after its opening bracket.
	spread := c == '[' || c == '{' && p.pos+1 < len(p.data) && (p.data[p.pos+1] == '\n' || p.data[p.pos+1] == '\r')
	p.inLine, p.start, p.startLine = p.lines && !spread, p.pos, p.line
	if p.item.Whole = p.inLine || p.inField; p.inLine && c != '{' {
		return p.unexpected("an object")
	}
	return p.anyValue(c)
}

func (p *parser) close() error {
	closer := p.data[p.pos]
	if len(p.closers) == 1 && (p.inLine || p.inField) {
		// The value takes effect now, so what spoils its line must be seen first.
		p.pos++
		if c := p.next(); p.pos == len(p.data) && !p.window.Final {
			return nested.ErrShort
		} else if p.pos < len(p.data) && c != '\n' && c != '{' {
			return p.unexpected("the end of the line")
		}
	} else {
		p.pos++
	}
	if p.closers, p.fresh = p.closers[:len(p.closers)-1], false; len(p.closers) == 0 {
		p.lines, p.inLine = !p.inField && (p.lines || closer == '}' && p.line == p.startLine), false
	}
	return p.to.Close()
}

func (p *parser) anyValue(c byte) (err error) {
	item := &p.item
	item.Line = p.line
	switch c {
	case '"':
		item.Kind = nested.String
		item.Value, err = p.text(&p.value)
	case '{':
		return p.open(nested.Object, '}')
	case '[':
		return p.open(nested.Array, ']')
	default:
		err = p.word()
	}
	if err != nil {
		return err
	}
	p.fresh = false
	return p.to.Leaf(item)
}

func (p *parser) open(kind nested.Kind, closer byte) error {
	if len(p.closers) == nested.MaxDepth {
		return p.fail(nested.TooDeep())
	}
	p.pos++
	p.closers, p.fresh, p.item.Kind, p.item.Value = append(p.closers, closer), true, kind, nil
	return p.to.Open(&p.item)
}

func (p *parser) unexpected(wanted string) error {
	rest := p.data[p.pos:]
	const excerpt = 32
	if len(rest) == 0 || len(rest) < excerpt && !p.window.Final {
		return nested.ErrShort
	}
	fault := loader.Errorf("%s stands where JSON has %s", nested.Excerpt(rest), wanted)
	switch c := rest[0]; {
	case c == '\n':
		fault = loader.Errorf("the line ends inside a value").Hintf("In JSON Lines each line is a whole value. This one may be cut short.")
	case c == '/' || c == '#':
		fault.Hint = "JSON has no comments."
	case c == '\'' || bytes.HasPrefix(rest, []byte("“")):
		fault.Hint = `JSON has text in straight double quotes, as in "Oslo".`
	case c == ']' || c == '}':
		fault.Hint = "Check the brackets, and that no comma follows the last item."
	case c == ',' && len(p.closers) <= 1:
		fault.Hint = "Values with commas between them need [ and ] around them."
	case c == 0:
		fault.Hint = "If the file is UTF-16, set the option encoding to utf-16le or utf-16be."
	case c|0x20 >= 'a' && c|0x20 <= 'z':
		fault.Hint = "Text needs double quotes. The only bare words are true, false and null."
	}
	return p.fail(fault)
}
