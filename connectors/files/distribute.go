package files

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

// maxTargets is the most files that path_field may name: all are open until the rows end.
const maxTargets = 1000

// distribute writes each row to the file that it names, and passes the rows on in their order.
func (o *output) distribute(ctx context.Context, batch *loader.Batch) error {
	var order []*target
	shares := map[*target][]int{}
	for row := range batch.Len() {
		t, err := o.targetOf(batch, row)
		if err != nil {
			return err
		}
		if shares[t] == nil {
			order = append(order, t)
		}
		shares[t] = append(shares[t], row)
	}
	var written []int
	for _, t := range order {
		rows := shares[t]
		share, at := batch.Pick(rows), 0
		err := o.write(ctx, t, share, func(part *loader.Batch) error {
			for &share.Lines[at] != &part.Lines[0] { // parts are slices of the share, and rejected rows lie between them
				at++
			}
			written = append(written, rows[at:at+part.Len()]...)
			return nil
		})
		if err != nil {
			return err
		}
	}
	if len(written) < batch.Len() {
		slices.Sort(written)
		batch = batch.Pick(written)
	}
	return o.scope.Send(ctx, batch)
}

func (o *output) targetOf(batch *loader.Batch, row int) (*target, error) {
	value, _ := batch.Columns[o.pathField].At(row)
	if t := o.byName[string(value)]; t != nil {
		return t, nil
	}
	folder, name := o.path(), filepath.FromSlash(string(value))
	if filepath.IsAbs(name) {
		root, _ := filepath.Abs(Resolve(o.options.Dir(), folder))
		name, _ = filepath.Rel(root, name)
	}
	if name = filepath.Clean(name); !filepath.IsLocal(name) || name == "." || strings.ContainsRune(name, 0) {
		fault := loader.Errorf("%s is not the name of a file in the folder %s", loader.Show(string(value)), folder).
			Hintf("Mend the value, or set path to a folder that holds the file.")
		fault.Column = o.options.Text("path_field")
		return nil, fault.InRow(batch, row)
	}
	// A value of - is a file of that name, and not standard output.
	if name = filepath.Join(folder, name); name == StandardPath {
		name = "." + string(filepath.Separator) + name
	}
	t, err := o.addTarget(name)
	o.byName[string(value)] = t
	return t, err
}
