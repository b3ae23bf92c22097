package nested

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/loader"
)

// tell gives a handler a random document, in which each node has a line of its own.
func tell(random *rand.Rand, to Handler, syntax Syntax, whole bool) {
	var line int64
	var add func(kind Kind, name byte, depth int)
	add = func(kind Kind, name byte, depth int) {
		line++
		item := &Item{Kind: kind, Name: []byte{name}, Line: line, Whole: whole && depth == 0}
		if kind == Element && random.IntN(2) == 0 {
			item.Attributes = []Pair{{[]byte("k"), []byte{"12"[random.IntN(2)]}}}
		}
		if depth > 1 && random.IntN(6) < depth {
			if item.Value = strconv.AppendInt(nil, line, 10); syntax == JSONPath {
				item.Kind = Number
			}
			_ = to.Leaf(item)
			return
		}
		_ = to.Open(item)
		for _, letter := range random.Perm(4)[random.IntN(4):] {
			if syntax == XPath {
				add(Element, "abc"[random.IntN(3)], depth+1)
			} else {
				add([...]Kind{Object, Array}[random.IntN(2)], "abcd"[letter], depth+1)
			}
		}
		_ = to.Close()
	}
	add([...]Kind{Document, Object}[syntax], 'd', 0)
}

// pick gives the rows of a random document, or nil if a path is wrong.
func pick(seed uint64, syntax Syntax, rows, field string, whole bool) []string {
	p, err := newPlan(syntax, rows, loader.Pairs{{Key: "f", Value: field}})
	if err != nil {
		return nil
	}
	got := []string{}
	c := newCollector(p, func(batch *loader.Batch) error {
		for row, line := range batch.Lines {
			value, _ := batch.Columns[0].At(row)
			got = append(got, strconv.FormatInt(line, 10)+"="+string(value))
		}
		return nil
	}, func([]byte, *loader.Error) error { return nil })
	defer c.queue.close()
	tell(rand.New(rand.NewPCG(seed, 0)), newPicker(p, c), syntax, whole)
	_ = c.cut()
	if syntax == JSONPath && c.several[0] > 0 {
		return []string{"refused"}
	}
	return got
}

func compare(t *testing.T, seed uint64, syntax Syntax, rows, field string) (found int) {
	streamed, held := pick(seed, syntax, rows, field, false), pick(seed, syntax, rows, field, true)
	if !slices.Equal(streamed, held) {
		t.Fatalf("seed %d, rows %s, field %s:\nstreamed %v\nheld     %v", seed, rows, field, streamed, held)
	}
	return len(held)
}

var (
	xRows   = strings.Fields("/a/b /*/*/c //a //a/b /*/b[2]/* //b[@k=1]/c //*[c]//a /*/a[last()] //c[@k][2] /*//b[a][1] /")
	xFields = strings.Fields(". @k b ../a ../../b/c ../@k /*/a //c //b/@k ../c[2] ../*[last()] count(../a) ancestor::a/b ..//c ../b[c]/a name(..) ../a/text()")
	jRows   = strings.Fields("$ $.a $.*.b $.a[*].c $..b $..[*] $.*[1] $.*[-1].a $..[?(@.c)] $.*.*.*")
	jFields = strings.Fields("@ a b.c [0] $.a $.*.c $.a[*].b $.b[0] $..c $.c.length() ~")
)

func TestStreamingFindsWhatTheWholeTreeHolds(t *testing.T) {
	for syntax, paths := range [][2][]string{XPath: {xRows, xFields}, JSONPath: {jRows, jFields}} {
		for _, rows := range paths[0] {
			found := 0
			for _, field := range paths[1] {
				for seed := range uint64(25) {
					found += compare(t, seed, Syntax(syntax), rows, field)
				}
			}
			if found == 0 {
				t.Errorf("%s found no row in any document", rows)
			}
		}
	}
}

func TestRowsAreNotHeldOnceTheyAreRead(t *testing.T) {
	p, err := newPlan(XPath, "//a", loader.Pairs{{Key: "up", Value: "../../b"}, {Key: "top", Value: "/c/b"}, {Key: "any", Value: "//b"}})
	if err != nil {
		t.Fatal(err)
	}
	c := newCollector(p, func(*loader.Batch) error { return nil }, nil)
	defer c.queue.close()
	picker := newPicker(p, c)
	_, _ = picker.Open(&Item{Kind: Document}), picker.Open(&Item{Kind: Element, Name: []byte("c")})
	for range 10000 {
		_, _, _ = picker.Open(&Item{Kind: Element, Name: []byte("group")}), picker.Leaf(&Item{Kind: Element, Name: []byte("a")}), picker.Close()
	}
	if c.rows != 10000 || len(picker.tree.nodes) != 2 {
		t.Fatalf("%d rows left %d nodes", c.rows, len(picker.tree.nodes))
	}
}

func FuzzPaths(f *testing.F) {
	for i := range jRows {
		f.Add(uint64(i), false, xRows[i], xFields[i])
		f.Add(uint64(i), true, jRows[i], jFields[i])
	}
	f.Add(uint64(0), false, "//a[contains(b, '1') or not(position() > 1)]", "normalize-space(*:b)")
	f.Add(uint64(0), true, "$..[?(@.a =~ /1.*/i && !(@['b'] == null))]", "[0:2]")
	f.Fuzz(func(t *testing.T, seed uint64, isJSON bool, rows, field string) {
		if isJSON {
			compare(t, seed, JSONPath, rows, field)
		} else {
			compare(t, seed, XPath, rows, field)
		}
	})
}
