package connectors

import (
	"context"
	"regexp"
	"slices"

	"github.com/ladle-etl/ladle/loader"
)

var changingClause = regexp.MustCompile(`(?i)[()]\s*(insert|update|delete|merge)\s`)

// Ask implements loader.Asker.
func (s *Session) Ask(ctx context.Context, query string, visit func([]loader.Field, *loader.Batch) error) error {
	statements := s.Dialect.Traits().Syntax.Split(query)
	if len(statements) != 1 || !slices.Contains([]string{"select", "with", "values", "show"}, statements[0].Verb) ||
		statements[0].Verb == "with" && changingClause.MatchString(query) {
		return loader.Errorf("%s is not one query", loader.Show(query)).Hintf("Make changes with the step sql.")
	}
	return s.Query(ctx, Statement{Purpose: "a script's query", SQL: statements[0].SQL}, func(cursor *Cursor) error {
		return cursor.Each(func(batch *loader.Batch) error { return visit(cursor.Fields(), batch) })
	})
}
