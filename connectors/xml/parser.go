package xml

import (
	"bytes"
	"errors"

	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/connectors/nested"
	"github.com/ladle-etl/ladle/loader"
)

// parser reads one XML document. Its token is any text and the tag after it, with the
// text and end tag of an element that holds no others.
type parser struct {
	window *nested.Window
	data   []byte
	pos    int
	line   int64
	to     nested.Handler

	item, between nested.Item
	open          []openElement
	names         []byte // of the open elements
	room          []byte // for the present token's values that are not as written
	hasRoot       bool
	hasText       bool // the innermost element has had text between its children

	entities   entities
	namespaces namespaces
}

type openElement struct {
	nameStart int
	line      int64
	hadText   bool // its parent had
}

func (p *parser) parse(window *nested.Window, source *files.Source, to nested.Handler) error {
	p.window, p.data, p.pos, p.line, p.to, p.hasRoot = window, window.Data, 0, 1, to, false
	p.open, p.names, p.entities, p.namespaces.bound = p.open[:0], p.names[:0], entities{}, p.namespaces.bound[:0]
	if source == nil {
		p.data = bytes.TrimPrefix(p.data, []byte(files.ByteOrderMark))
	}
	p.item = nested.Item{Kind: nested.Document, Line: 1, Whole: source == nil, Attributes: p.item.Attributes[:0]}
	err := to.Open(&p.item)
	for p.item.Kind, p.item.Whole = nested.Element, false; err == nil; {
		pos, line := p.pos, p.line
		if err = p.token(); err == nil || !errors.Is(err, nested.ErrShort) {
			continue
		}
		switch {
		case !window.Final:
			p.entities.read += pos
			err = window.More(pos, line)
			p.data, p.pos, p.line = window.Data, 0, line
		case p.hasRoot && len(p.open) == 0 && p.pos == len(p.data):
			return to.Close()
		default:
			err = p.cutShort()
		}
	}
	if bad, ok := errors.AsType[nested.Malformed](err); ok && source == nil {
		return to.Abandon(bad.Fault, nil)
	} else if ok {
		return bad.Fault
	}
	return err
}

func (p *parser) cutShort() error {
	if len(p.open) == 0 {
		return p.fail(loader.Errorf("the text ends before it has a whole element").Hintf("It may be empty or cut short."))
	}
	last := p.open[len(p.open)-1]
	return p.fail(loader.Errorf("the text ends inside <%s>, which starts on line %d", p.names[last.nameStart:], last.line).Hintf("It may be cut short."))
}

func (p *parser) fail(fault *loader.Error) error {
	return nested.Malformed{Fault: fault.At(loader.Place{Line: p.line})}
}

func (p *parser) unexpected(wanted string) error {
	const excerpt = 32
	rest := p.data[p.pos:]
	if len(rest) == 0 || len(rest) < excerpt && !p.window.Final {
		return nested.ErrShort
	}
	return p.fail(loader.Errorf("%s stands where XML has %s", nested.Excerpt(rest), wanted).Hintf("A < in text is written &lt;, and a value of an attribute needs quotes."))
}

func (p *parser) token() error {
	p.room = p.room[:0]
	if len(p.open) == 0 {
		return p.outside()
	}
	var text []byte
	start, line := p.pos, p.line
	// The line break and indent before a tag are layout, unless they are part of running text.
	if p.skipSpaces(); p.pos+1 >= len(p.data) || p.data[p.pos] != '<' || p.data[p.pos+1] == '!' || p.data[p.pos+1] == '?' || p.hasText {
		p.pos, p.line = start, line
		var err error
		if text, err = p.content(); err != nil {
			return err
		}
	} else if p.line == line {
		text = p.data[start:p.pos]
	}
	if p.data[p.pos+1] != '/' {
		return p.element(text)
	}
	last := p.open[len(p.open)-1]
	if err := p.endTag(p.names[last.nameStart:], last.line); err != nil {
		return err
	}
	if err := p.giveText(text); err != nil {
		return err
	}
	p.open, p.names, p.hasText = p.open[:len(p.open)-1], p.names[:last.nameStart], last.hadText
	p.namespaces.leave(len(p.open))
	return p.to.Close()
}

func (p *parser) giveText(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	p.hasText = p.hasText || len(bytes.TrimLeft(text, " \t\r\n")) > 0
	p.between.Kind, p.between.Value, p.between.Line = nested.Text, text, p.line
	return p.to.Leaf(&p.between)
}

// outside reads what stands before and after the root.
func (p *parser) outside() error {
	p.skipSpaces()
	switch rest := p.data[p.pos:]; {
	case len(rest) == 0 || len(rest) < len("<!DOCTYPE") && !p.window.Final:
		return nested.ErrShort
	case bytes.HasPrefix(rest, []byte("<!DOCTYPE")) && !p.hasRoot:
		return p.doctype()
	case bytes.HasPrefix(rest, []byte("<?")), bytes.HasPrefix(rest, []byte("<!--")):
		return p.skipRemark()
	case rest[0] != '<' && !p.hasRoot:
		return p.fail(loader.Errorf("the text starts with %s, and so is not XML", nested.Excerpt(rest)))
	case p.hasRoot:
		return p.fail(loader.Errorf("%s follows the end of the document", nested.Excerpt(rest)).Hintf("One element must hold all others. Read joined files one by one."))
	}
	err := p.element(nil)
	p.hasRoot = err == nil
	return err
}

// element reads a start tag, and the rest of the element if it holds no others.
func (p *parser) element(before []byte) error {
	item := &p.item
	item.Line, item.Value = p.line, nil
	isLeaf, err := p.startTag()
	if err != nil {
		return err
	}
	if !isLeaf {
		if isLeaf, err = p.restOfLeaf(); err != nil {
			return err
		}
	}
	if len(p.open) == nested.MaxDepth {
		return p.fail(nested.TooDeep())
	}
	if err := p.giveText(before); err != nil {
		return err
	}
	written, depth := item.Name, len(p.open)
	if p.namespaces.chosen != nil {
		p.room = p.namespaces.rename(p.room, item, depth)
	}
	if isLeaf {
		p.namespaces.leave(depth)
		return p.to.Leaf(item)
	}
	p.open = append(p.open, openElement{nameStart: len(p.names), line: item.Line, hadText: p.hasText})
	p.names, p.hasText = append(p.names, written...), false
	return p.to.Open(item)
}

// restOfLeaf reads an element's text and end tag, or nothing if another element comes first.
func (p *parser) restOfLeaf() (isLeaf bool, err error) {
	pos, line := p.pos, p.line
	text, err := p.content()
	if err != nil {
		return false, err
	}
	if p.data[p.pos+1] != '/' {
		p.pos, p.line = pos, line
		return false, nil
	}
	p.item.Value = text
	return true, p.endTag(p.item.Name, p.item.Line)
}

func (p *parser) skipSpaces() {
	for ; p.pos < len(p.data) && p.data[p.pos] <= ' '; p.pos++ {
		switch p.data[p.pos] {
		case '\n':
			p.line++
		case ' ', '\t', '\r':
		default:
			return
		}
	}
}

// take passes over a byte if it comes next.
func (p *parser) take(c byte) bool {
	if p.pos < len(p.data) && p.data[p.pos] == c {
		p.pos++
		return true
	}
	return false
}
