package connectors

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/ladle-etl/ladle/loader"
)

// OwnStatement spells a statement on one of Ladle's tables, in which {book} is the table and {1} and so on are the arguments.
func (s *Session) OwnStatement(table *Table, template string, args ...any) Statement {
	pairs := []string{"book", s.Quote(table.Name)}
	for i := range args {
		pairs = append(pairs, strconv.Itoa(i+1), s.Dialect.Placeholder(i+1))
	}
	return Statement{Args: args, SQL: FillSQL(template, pairs...)}
}

// InsertRow adds a row, given in canonical form by the names of its columns.
func (s *Session) InsertRow(ctx context.Context, purpose string, table *Table, values map[string]string) error {
	st := Statement{Purpose: purpose}
	var columns []Column
	var places []string
	for _, c := range table.Columns {
		if value := values[loader.PlainName(c.Name)]; value != "" {
			place, arg := s.Dialect.Bind(len(places)+1, value, c)
			columns, places, st.Args = append(columns, c), append(places, place), append(st.Args, arg)
		}
	}
	st.SQL = s.Dialect.Insert(s.Quote(table.Name), columns) + "\nvalues (" + strings.Join(places, ", ") + ")"
	_, err := s.Exec(ctx, st)
	return err
}

// UpdateRow sets columns, given as for InsertRow, in the row whose key column holds a text. It reports whether there is one.
func (s *Session) UpdateRow(ctx context.Context, table *Table, values map[string]string, keyColumn, key string) (bool, error) {
	var st Statement
	var set []Assignment
	for _, c := range table.Columns {
		if value := values[loader.PlainName(c.Name)]; value != "" {
			place, arg := s.Dialect.Bind(len(set)+1, value, c)
			set, st.Args = append(set, Assignment{Column: s.Dialect.Quote(c.Name), Value: place}), append(st.Args, arg)
		}
	}
	st.SQL = "update " + s.Quote(table.Name) + " set " + Assignments("", set) + " where " + keyColumn + " = " + s.Dialect.Placeholder(len(set)+1)
	st.Args = append(st.Args, key)
	rows, err := s.Exec(ctx, st)
	return rows > 0, err
}

// OwnTime spells a time in UTC for one of Ladle's tables.
func OwnTime(t time.Time) string {
	return t.UTC().Truncate(time.Microsecond).Format(loader.TimestampLayout)
}
