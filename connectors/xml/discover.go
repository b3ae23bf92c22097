package xml

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/connectors/nested"
	"github.com/ladle-etl/ladle/loader"
)

// maxRepeats is how often an element may repeat in a row, each time as a field of its own.
const maxRepeats = 20

// findRows takes the outermost element that repeats. Where today's file has one row, its name may show it.
func findRows(document *nested.Shape, _ *files.Source) (nested.Rows, error) {
	root := document.Children[0]
	path := "/" + root.Name
	if len(elements(root)) == 0 && !root.Filled {
		if len(values(root)) == 0 {
			return nested.Rows{}, nested.ErrBlank
		}
		return nested.Rows{}, nested.NoRows() // its attributes may be a row, or an error's message
	}
	switch found := candidates(path, root, false); len(found) {
	case 0:
		return onlyRow(path, root)
	case 1:
		if rival := findRival(root, found[0]); rival != "" {
			return nested.Rows{}, nested.Doubt(found[0].Path, rival)
		}
		return found[0], nil
	default:
		var paths []string
		for _, rows := range found {
			paths = append(paths, rows.Path)
		}
		return nested.Rows{}, nested.Doubt(paths...)
	}
}

func candidates(path string, parent *nested.Shape, beside bool) (found []nested.Rows) {
	beside = beside || len(values(parent)) > 1
	children := elements(parent)
	for _, child := range children {
		inner := path + "/" + child.Name
		// Plain values that repeat beside others are a list in a row, such as its phone numbers.
		if structured := len(values(child)) > 0; child.Most > 1 && (structured || len(children) == 1) || structured && isMemberOf(child.Name, parent.Name) {
			found = append(found, nested.Rows{Path: inner, Shape: child, Beside: beside})
		} else {
			found = append(found, candidates(inner, child, beside)...)
		}
	}
	return found
}

// findRival gives another path that the rows may have, though nothing would show the mistake: an element
// around them that has a field of theirs may be the one row of a short file, and one beside them that
// has only their fields may be a row under another name.
func findRival(root *nested.Shape, rows nested.Rows) string {
	names, shape := strings.Split(rows.Path, "/"), root
	for depth := 2; ; depth++ {
		path, isParent := strings.Join(names[:depth], "/"), depth == len(names)-1
		isList := shape == root && isParent && isMemberOf(rows.Shape.Name, root.Name)
		if !isList && rows.Shape.SharesValue(values(shape)) {
			return path
		}
		children := elements(shape)
		if !isParent {
			shape = children[slices.IndexFunc(children, func(child *nested.Shape) bool { return child.Name == names[depth] })]
			continue
		}
		for _, other := range children {
			if fields := values(other); other != rows.Shape && len(fields) > 0 && !slices.ContainsFunc(fields, rows.Shape.Lacks) {
				return path + "/*"
			}
		}
		return ""
	}
}

// isMemberOf reports whether names such as customer and customers say that the first is a row.
func isMemberOf(child, parent string) bool {
	child, parent = strings.ToLower(localName(child)), strings.ToLower(localName(parent))
	plurals := []string{child + "s", child + "es", strings.TrimSuffix(child, "y") + "ies", child + "list", child + "_list", "arrayof" + child}
	return child == "row" || child == "record" || slices.Contains(plurals, parent)
}

// onlyRow finds the row of a document in which nothing repeats.
func onlyRow(path string, shape *nested.Shape) (nested.Rows, error) {
	children := elements(shape)
	inner := slices.IndexFunc(children, func(child *nested.Shape) bool { return len(values(child)) > 0 })
	switch {
	case inner < 0:
		return nested.Rows{Path: path, Shape: shape}, nil
	case len(children) == 1:
		return onlyRow(path+"/"+children[0].Name, children[0])
	}
	return nested.Rows{}, nested.Doubt(path, path+"/"+children[inner].Name)
}

func elements(shape *nested.Shape) []*nested.Shape {
	return slices.DeleteFunc(slices.Clone(shape.Children), func(child *nested.Shape) bool { return child.Attribute })
}

// values leaves out the attributes that are about the document, and not data.
func values(shape *nested.Shape) []*nested.Shape {
	return slices.DeleteFunc(slices.Clone(shape.Children), func(child *nested.Shape) bool {
		return child.Attribute && (isDeclaration(child.Name) || strings.HasPrefix(child.Name, "xsi:") || strings.HasSuffix(child.Name, ":nil") || child.Name == "xml:space")
	})
}

func localName(name string) string { return name[strings.IndexByte(name, ':')+1:] }

func findFields(rows *nested.Shape) ([]nested.Found, error) {
	var f flattener
	if rows.Filled || rows.Mixed {
		f.add(localName(rows.Name), ".")
	}
	err := f.addChildren("", "", rows)
	return f.found, err
}

type flattener struct{ found []nested.Found }

func (f *flattener) add(name, path string) {
	f.found = append(f.found, nested.Found{Field: loader.Field{Name: name}, Path: path})
}

// addChildren adds the values in an element, whose path is empty or ends in a slash.
func (f *flattener) addChildren(name, path string, shape *nested.Shape) error {
	for _, child := range values(shape) {
		inner := nested.Join(name, localName(child.Name))
		switch {
		case shape.Crowded || len(f.found) > loader.MaxFields:
			return nested.TooWide()
		case child.Attribute:
			f.add(inner, path+"@"+child.Name)
			continue
		case shape.Mixed && path != "": // running text, which is one value with its markup left out
			continue
		case child.Most > maxRepeats:
			return loader.Errorf("%s comes %d times in one row, and up to %d become fields", path+child.Name, child.Most, maxRepeats).
				Hintf("Make each a row with the option rows, or pick the fields with the option fields.")
		}
		for nth := 1; nth <= child.Most; nth++ {
			numbered, position := inner, ""
			if nth > 1 {
				numbered += "_" + strconv.Itoa(nth)
			}
			if child.Most > 1 {
				position = "[" + strconv.Itoa(nth) + "]"
			}
			if child.Filled || child.Mixed || len(values(child)) == 0 {
				f.add(numbered, path+child.Name+position)
			}
			if err := f.addChildren(numbered, path+child.Name+position+"/", child); err != nil {
				return err
			}
		}
	}
	return nil
}
