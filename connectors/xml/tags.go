package xml

import (
	"bytes"
	"slices"

	"github.com/ladle-etl/ladle/connectors/nested"
	"github.com/ladle-etl/ladle/loader"
)

// What a byte may be.
const (
	inName    = 1 << iota
	startName // it may also be the first
	notASCII
	endsText  // it does not simply stand for itself in text
	endsValue // nor in the value of an attribute
	closesTag
)

var classes = func() (classes [256]uint8) {
	for c := range classes {
		switch {
		case c >= 0x80:
			classes[c] = inName | startName | notASCII
		case c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == ':':
			classes[c] = inName | startName
		case c >= '0' && c <= '9' || c == '-' || c == '.':
			classes[c] = inName
		case c == '"' || c == '\'' || c == '\t':
			classes[c] = endsValue
		case c == '>':
			classes[c] = closesTag
		case c < ' ' || c == '<' || c == '&':
			classes[c] = endsText | endsValue
		}
	}
	return classes
}()

func (p *parser) name() ([]byte, error) {
	data, end := p.data, p.pos
	if end == len(data) || classes[data[end]]&startName == 0 {
		return nil, p.unexpected("a name")
	}
	var seen uint8
	for ; end < len(data) && classes[data[end]]&inName != 0; end++ {
		seen |= classes[data[end]]
	}
	if end == len(data) {
		return nil, nested.ErrShort
	}
	name := data[p.pos:end]
	if seen&notASCII != 0 {
		if fault := p.window.CheckText(name); fault != nil {
			return nil, p.fail(fault)
		}
	}
	p.pos = end
	return name, nil
}

// startTag reads a name and attributes into p.item, and reports whether the tag also ends the element.
func (p *parser) startTag() (empty bool, err error) {
	item := &p.item
	p.pos++
	if item.Name, err = p.name(); err != nil {
		return false, err
	}
	for item.Attributes = item.Attributes[:0]; ; {
		before := p.pos
		p.skipSpaces()
		if empty = p.take('/'); p.take('>') {
			return empty, p.checkAttributes()
		} else if empty || p.pos == before {
			return false, p.unexpected("the end of a tag")
		}
		if err := p.attribute(); err != nil {
			return false, err
		}
	}
}

func (p *parser) attribute() error {
	name, err := p.name()
	if err != nil {
		return err
	}
	if p.skipSpaces(); !p.take('=') {
		return p.unexpected("= and a value")
	}
	if p.skipSpaces(); !p.take('"') && !p.take('\'') {
		return p.unexpected("a value in quotes")
	}
	value, err := p.characters(p.data[p.pos-1])
	if err != nil {
		return err
	}
	if len(p.item.Attributes) == loader.MaxFields {
		return p.fail(loader.Errorf("<%s> has more than the limit of %d attributes", p.item.Name, loader.MaxFields))
	}
	p.pos++
	p.item.Attributes = append(p.item.Attributes, nested.Pair{Name: name, Value: value})
	return nil
}

func (p *parser) checkAttributes() error {
	all := p.item.Attributes
	if len(all) < 2 {
		return nil
	}
	const few = 16
	reach := few
	if len(all) > few { // sorted, only neighbours can be alike
		all, reach = slices.SortedFunc(slices.Values(all), func(a, b nested.Pair) int { return bytes.Compare(a.Name, b.Name) }), 1
	}
	for i, a := range all {
		for _, b := range all[max(i-reach, 0):i] {
			if bytes.Equal(a.Name, b.Name) {
				return p.fail(loader.Errorf("<%s> has the attribute %s twice", p.item.Name, a.Name))
			}
		}
	}
	return nil
}

func (p *parser) endTag(name []byte, opened int64) error {
	p.pos += len("</")
	if end := p.pos + len(name); end < len(p.data) && p.data[end] == '>' && bytes.Equal(p.data[p.pos:end], name) {
		p.pos = end + 1
		return nil
	}
	found, err := p.name()
	if err != nil {
		return err
	}
	if !bytes.Equal(found, name) {
		return p.fail(loader.Errorf("</%s> does not end <%s>, which starts on line %d", found, name, opened).Hintf("An end tag may be missing or misspelt."))
	}
	if p.skipSpaces(); !p.take('>') {
		return p.unexpected("the end of a tag")
	}
	return nil
}

// until takes the bytes up to a closing mark, and passes over that.
func (p *parser) until(mark string) ([]byte, error) {
	inside, _, found := bytes.Cut(p.data[p.pos:], []byte(mark))
	if !found {
		return nil, nested.ErrShort
	}
	p.pos, p.line = p.pos+len(inside)+len(mark), p.line+int64(bytes.Count(inside, []byte{'\n'}))
	return inside, nil
}

// skipRemark passes over a comment or a processing instruction.
func (p *parser) skipRemark() (err error) {
	if p.data[p.pos+1] == '?' {
		_, err = p.until("?>")
		return err
	}
	p.pos += len("<!--")
	if _, err = p.until("-->"); err != nil {
		p.pos -= len("<!--")
	}
	return err
}
