package dimension

import (
	"context"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/migrations"
)

// Target implements connectors.Targeter.
func (p *passingLoad) Target() (connectors.Target, bool) {
	return connectors.Target{
		Session: p.session, Table: p.table, Repeatable: true,
		Load: p.next.number, FirstLoad: p.next.Start, Undoable: p.options.keepUndo,
		HasRows: func(ctx context.Context) (bool, error) {
			empty, err := p.isEmpty(ctx)
			return !empty, err
		},
	}, true
}

// openMarks refuses a user who could not take an incremental source's mark back with the load.
func (u *undo) openMarks(ctx context.Context) (err error) {
	if u.marks, err = openOwn(ctx, u.session, migrations.Marks); err != nil {
		return err
	}
	return u.marks.unreadable(ctx)
}

// forgetMarks leaves the marks from before the load, so that its rows are read again.
func (u *undo) forgetMarks(ctx context.Context) error {
	if u.marks.table == nil || u.session.ReadOnly() {
		return nil
	}
	return u.exec(ctx, u.marks.statement("delete from {book} where table_name = {1} and load_number >= "+number(u.target.number), u.table.Name.String()))
}
