package nested

import (
	"cmp"
	"slices"

	"github.com/ladle-etl/ladle/loader"
)

// maxShapes bounds the survey of a document whose names are data.
const maxShapes = 16 * loader.MaxFields

// Shape is what all items at one path of a file have shown.
type Shape struct {
	Name      string
	Attribute bool
	Item      bool     // of an array
	Children  []*Shape // in the order of their first appearance
	Count     int64
	Most      int // the most in one parent
	// Crowded says that it has more children than were noted.
	Crowded bool
	Filled  bool // one had a value that is not blank
	Mixed   bool // one had text between elements
	Figures bool // a string reads as a number or a boolean
	Decimal bool // a number has a point or an exponent, or may be too long for 64 bits
	kinds   uint16

	byName      [2]map[string]*Shape // elements and members; attributes
	item        *Shape
	first, next *Shape // what came last time, since most rows have their names in one order
	inParent    int
	parentCount int64
}

// Has reports whether any of the items was of a kind.
func (s *Shape) Has(kind Kind) bool { return s.kinds&(1<<kind) != 0 }

// Only reports whether the items that are not null, and there is one, were all of a kind.
func (s *Shape) Only(kind Kind) bool { return s.kinds&^(1<<Null) == 1<<kind }

// Items is the shape of what its arrays hold, or nil if they are all empty.
func (s *Shape) Items() *Shape { return s.item }

// Lacks reports whether it has no child of another shape's name.
func (s *Shape) Lacks(other *Shape) bool {
	return s.byName[0][other.Name] == nil && s.byName[1][other.Name] == nil
}

// SharesValue reports whether it has a child named as one of the others that holds a value.
func (s *Shape) SharesValue(others []*Shape) bool {
	return slices.ContainsFunc(others, func(other *Shape) bool { return other != s && other.Filled && !s.Lacks(other) })
}

// hasEmptyList reports whether an array or element of one of the names, here or below, never holds anything.
func (s *Shape) hasEmptyList(names []string) bool {
	if s.item == nil && (!s.Item || s.Count == 1) {
		holdsElement := slices.ContainsFunc(s.Children, func(child *Shape) bool { return !child.Attribute })
		if (s.Only(Array) || s.Only(Element) && !s.Filled && !holdsElement) && slices.Contains(names, s.Name) {
			return true
		}
	}
	return s.item != nil && s.item.hasEmptyList(names) || slices.ContainsFunc(s.Children, func(child *Shape) bool { return child.hasEmptyList(names) })
}

// survey is the Handler that learns a file's shape, and the receiver that learns that of its rows.
type survey struct {
	top    Shape // its items are the documents
	stack  []visit
	shapes int
	fault  *loader.Error // the first malformed document
	spare  Shape         // stands for what is not noted
}

type visit struct {
	shape    *Shape
	expected **Shape
	isArray  bool
}

func newSurvey() *survey {
	s := &survey{}
	s.stack = []visit{{shape: &s.top, expected: &s.top.first, isArray: true}}
	return s
}

func (s *survey) Open(item *Item) error {
	shape := s.note(item.Kind, item.Name, item.Value)
	s.stack = append(s.stack, visit{shape, &shape.first, item.Kind == Array})
	for _, attribute := range item.Attributes {
		s.note(Attribute, attribute.Name, attribute.Value)
	}
	return nil
}

func (s *survey) Close() error {
	s.stack = s.stack[:len(s.stack)-1]
	return nil
}

func (s *survey) Leaf(item *Item) error {
	switch {
	case item.Kind == Text:
		parent := s.stack[len(s.stack)-1].shape
		parent.Mixed = parent.Mixed || !isBlank(item.Value)
	case len(item.Attributes) > 0:
		return cmp.Or(s.Open(item), s.Close())
	default:
		s.note(item.Kind, item.Name, item.Value)
	}
	return nil
}

// Abandon lets the survey go on: the reading of the rows will refuse or reject the document.
func (s *survey) Abandon(fault *loader.Error, _ []byte) error {
	s.stack, s.fault = s.stack[:1], cmp.Or(s.fault, fault)
	return nil
}

func (s *survey) note(kind Kind, name, value []byte) *Shape {
	at := &s.stack[len(s.stack)-1]
	shape := *at.expected
	if shape == nil || shape.Item != at.isArray || !shape.Item && (shape.Name != string(name) || shape.Attribute != (kind == Attribute)) {
		if shape = s.child(at, name, kind == Attribute); shape == &s.spare {
			return shape
		}
		*at.expected = shape
	}
	at.expected = &shape.next
	if shape.parentCount != at.shape.Count {
		shape.parentCount, shape.inParent = at.shape.Count, 0
	}
	shape.inParent++
	shape.Count, shape.Most, shape.kinds = shape.Count+1, max(shape.Most, shape.inParent), shape.kinds|1<<kind
	shape.Filled = shape.Filled || !isBlank(value)
	switch kind {
	case String:
		shape.Figures = shape.Figures || isFigure(value)
	case Number:
		shape.Decimal = shape.Decimal || !isSmallInteger(value)
	}
	return shape
}

func (s *survey) child(at *visit, name []byte, attribute bool) *Shape {
	parent, names := at.shape, &at.shape.byName[0]
	if attribute {
		names = &parent.byName[1]
	}
	shape := parent.item
	if !at.isArray {
		shape = (*names)[string(name)]
	}
	switch {
	case shape != nil:
		return shape
	case parent == &s.spare || s.shapes == maxShapes || len(parent.Children) > loader.MaxFields:
		parent.Crowded = true
		return &s.spare
	}
	s.shapes++
	shape = &Shape{Name: string(name), Attribute: attribute, Item: at.isArray}
	if at.isArray {
		parent.item = shape
		return shape
	}
	if *names == nil {
		*names = map[string]*Shape{}
	}
	(*names)[shape.Name], parent.Children = shape, append(parent.Children, shape)
	return shape
}

func isBlank(value []byte) bool {
	for _, c := range value {
		if !isSpace(c) {
			return false
		}
	}
	return true
}

// isFigure reports whether text would be taken for a number or a boolean in a file without types.
func isFigure(text []byte) bool {
	points := 0
	for i, c := range text {
		if c == '.' {
			points++
		} else if c-'0' > 9 && (i > 0 || c != '-') {
			return string(text) == "true" || string(text) == "false"
		}
	}
	return len(text) > 0 && points < 2
}

func isSmallInteger(number []byte) bool {
	const sureDigits = 18
	for _, c := range number {
		if c == '.' || c > '9' {
			return false
		}
	}
	return len(number) <= sureDigits
}

// row notes a row that a picker found, as if it were a document.
func (s *survey) row(t *tree, n int32) error {
	item := Item{Kind: t.nodes[n].kind, Name: t.name(n), Value: t.value(n)}
	if t.end(n) == n+1 {
		return s.Leaf(&item)
	}
	_ = s.Open(&item)
	for child := n + 1; child < t.end(n); child = t.end(child) {
		_ = s.row(t, child)
	}
	return s.Close()
}

func (s *survey) passed(*tree, int32) error { return nil }

func (s *survey) abandon(fault *loader.Error, text []byte) error { return s.Abandon(fault, text) }
