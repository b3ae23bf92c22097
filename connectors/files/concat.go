package files

import (
	"context"

	"github.com/ladle-etl/ladle/loader"
)

// Concat makes one table of several in a file, such as the sheets of a workbook. Their
// fields are matched as those of files are, and names are for messages.
func Concat(names []string, tables []*Table) (*Table, error) {
	members := make([]*member, len(tables))
	for i, table := range tables {
		members[i] = &member{source: &Source{Name: names[i]}, table: table}
	}
	fields, err := unite(members, false)
	return &Table{Fields: fields, Read: func(ctx context.Context, whole *Pass) error {
		pass := *whole
		for i, m := range members {
			pass.Send = func(batch *loader.Batch) error {
				m.arrange(batch)
				batch.Done = (float64(i) + batch.Done) / float64(len(members))
				return whole.Send(batch)
			}
			if err := m.table.Read(ctx, &pass); err != nil {
				return err
			}
		}
		return nil
	}}, err
}
