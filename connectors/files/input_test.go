package files_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/connectors/text"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steptest"
)

func newBench(t *testing.T, more ...*loader.Spec) *steptest.Bench {
	return steptest.New(t, append(more, text.InputSpec(), text.OutputSpec(), files.ListSpec())...)
}

func inbox(t *testing.T) *steptest.Bench {
	b := newBench(t)
	for name, value := range map[string]string{
		"in/a.csv": "a", "in/b.CSV": "b", "in/c.txt": "c", "in/old/d.csv": "d", "in/old/er/e.csv": "e", "in/.git/f.csv": "f", "in/~$a.csv": "g",
	} {
		b.Write(t, name, "v\n"+value+"\n")
	}
	return b
}

func reading(options string) string { return "steps:\n  - text_input: {" + options + "}\n  - collect:" }

func TestFindingFiles(t *testing.T) {
	b := inbox(t)
	b.Write(t, "empty.csv", "")
	for options, want := range map[string][]string{
		"path: in/*.csv":                                      {"a", "b"},
		"path: in/**/*.csv":                                   {"a", "b", "d", "e"},
		"path: 'in/{c,a}.*'":                                  {"a", "c"},
		"path: [in/c.txt, in/*, ./in/c.txt]":                  {"c", "a", "b"},
		`path: in, pattern: '[ac]\..*'`:                       {"a", "c"},
		`path: in/**, exclude: '[abd].*|txt'`:                 {"c", "e"},
		"path: in/**, limit: 2":                               {"a", "b"},
		"path: in/**, limit: 0":                               {},
		"path: [x, in/a.csv, empty.csv], optional: y":         {"a"},
		"path: no/*.csv, optional: y, types: {v: text}":       {},
		"path: x.csv, optional: y, header: false, names: [v]": {},
	} {
		t.Run(options, func(t *testing.T) { b.Expect(t, reading(options), append([]string{"v"}, want...)...) })
	}
	b.Expect(t, reading("path: in/old/**, file_field: file, line_field: line"),
		"v | file | line", "d | "+filepath.FromSlash("in/old/d.csv")+" | 2", "e | "+filepath.FromSlash("in/old/er/e.csv")+" | 2")

	b.Refuse(t, reading("path: in, pattern: 'z.*'"), "no file matches", "optional")
	b.Refuse(t, reading("path: in, pattern: '*.csv'"), "is no regular expression", "put *.csv in path")
	b.Refuse(t, reading("path: x.csv, optional: true"), "no file to show the fields", "under types")
	b.Refuse(t, reading("path: in/a.csv, file_field: V"), "there is a field V already")
	b.Refuse(t, reading("limit: 1"), "needs the option path")
}

func TestPathsFromAField(t *testing.T) {
	b := newBench(t)
	b.Write(t, "in/1.csv", "d,n,extra\n01/02/2024,1,x\n")
	b.Write(t, "in/2.csv", "N;D\n2;13/02/2024\n")
	b.Write(t, "other.csv", "d\n2024-01-01\n")
	named := func(source, options string) string {
		return "steps:\n  - {name: paths, " + source + "}\n  - {from: paths, text_input: {path_field: path, " + options + "}}\n  - collect:"
	}
	b.Expect(t, named("file_list: {path: in}", "types: {n: integer, d: date}"), "n | d", "1 | 2024-02-01", "2 | 2024-02-13")
	b.Expect(t, named("given: {fields: [path]}", "types: {n: integer}"), "n")
	b.Refuse(t, named("given: {fields: [path], rows: [[other.csv]]}", "types: {n: integer}"), "other.csv: the file has no field n")
	b.Refuse(t, named("given: {fields: [path], rows: [[null]]}", "types: {n: integer}"), "line 1", "holds no path")
	b.Write(t, "comma.csv", "n,m\n1.250,x\n")
	b.Write(t, "semicolon.csv", "n;m\n1.250;x\n")
	b.Expect(t, named("file_list: {path: comma.csv}", "types: {n: decimal}"), "n", "1.250")
	b.Refuse(t, named("file_list: {path: semicolon.csv}", "types: {n: decimal}"), "line 2, column n", "masks")
	b.Refuse(t, named("file_list: {path: in}", ""), "no file is at hand")
	b.Refuse(t, reading("path_field: path"), "Say `from:`")
}

func TestFileList(t *testing.T) {
	b := inbox(t)
	path := filepath.Join(b.Dir, "in", "c.txt")
	if when := time.Date(2024, 1, 31, 9, 30, 0, 0, time.UTC); os.Chtimes(path, when, when) != nil {
		t.Fatal("cannot date the file")
	}
	b.Expect(t, "steps:\n  - file_list: {path: in/*.txt}\n  - collect:",
		"path | folder | name | extension | size | modified | is_folder", path+" | "+filepath.Dir(path)+" | c.txt | txt | 4 | 2024-01-31 09:30:00+00 | 0")
	for options, want := range map[string]string{
		"path: in":                   "a.csv\nb.CSV\nc.txt\n",
		"path: in/**, find: folders": "old\ner\n",
		"path: in/old, find: both":   "d.csv\ner\n",
		"path: in/*.xml":             "",
		"path: no/*, optional: true": "",
	} {
		b.MustRun(t, "steps:\n  - file_list: {"+options+"}\n  - text_output: {path: names.txt, fields: name, header: false}")
		if got := b.Read(t, "names.txt"); got != want {
			t.Errorf("%s lists %q, want %q", options, got, want)
		}
	}
	b.Refuse(t, "steps:\n  - file_list: {path: no/*}\n  - collect:", "there is no folder")
}

// namesSpec reads a file that holds one name as a row with a field of that name. It takes the file by random access.
func namesSpec() *loader.Spec {
	open := func(_ context.Context, source *files.Source) (*files.Table, error) {
		file, err := source.OpenRandom()
		if err != nil {
			return nil, err
		}
		defer file.Close()
		name, err := io.ReadAll(io.NewSectionReader(file, 0, 1))
		return &files.Table{Fields: []loader.Field{{Name: string(name)}}, Read: func(_ context.Context, pass *files.Pass) error {
			batch := &loader.Batch{Columns: make([]loader.Vector, 1), Lines: []int64{1}}
			batch.Columns[0].Append(name)
			return pass.Send(batch)
		}}, err
	}
	return &loader.Spec{Kind: "names", Ports: []string{loader.MainPort}, Options: files.InputOptions(), New: func(options *loader.Options) (loader.Step, error) {
		return files.NewInput(options, files.Format{Open: open, Sparse: true})
	}}
}

func TestSparseFilesAndRandomAccess(t *testing.T) {
	b := newBench(t, namesSpec())
	b.Write(t, "1", "a")
	b.MustRun(t, "steps:\n  - given: {fields: [b]}\n  - text_output: {path: 2.gz}")
	b.Write(t, "3", "A")
	b.Expect(t, "steps:\n  - names: {path: '*'}\n  - collect:", "a | b", "a | NULL", "NULL | b", "A | NULL")
}
