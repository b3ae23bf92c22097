package dimension

import (
	"context"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/loader"
)

// ahead is the part of the plan that the database made while the source was still being skimmed.
type ahead struct {
	sql   string  // the statement, as it would be for the whole stage
	row   string  // the last ladle_row that is planned
	done  float64 // the share of the source up to there
	edits int64
}

// rest narrows the statement that plans the edits to the rows that are not planned yet.
func (a ahead) rest(st connectors.Statement) connectors.Statement {
	if a.row != "" {
		st.SQL += "\nwhere s.ladle_row > " + a.row
	}
	return st
}

// planAhead plans the rows staged so far, where each is one look into the key's index.
// It runs a few times only, since each time reads the stage from its start.
func (s *stager) planAhead(ctx context.Context, last *loader.Batch) error {
	const leastShare = 1.0 / 16
	a := &s.intake.ahead
	skim, skimmed := s.sieve.(*skim)
	if !skimmed || last.Done-a.done < leastShare || last.Done == 1 && !s.fast.always || !s.hasKeyIndex() {
		return nil
	}
	// spareRejected takes every edit for a closing.
	if s.options.closeMissing && (s.scope.Rejects() || len(s.scope.RejectersAbove()) > 0) {
		return nil
	}
	expected := int64(float64(skim.passedOn.Load()) / last.Done)
	if !s.isFew(expected) && !s.fast.always {
		return nil
	}
	st := s.editsStatement("plan the edits so far", againstCurrentSQL)
	st.Join, a.sql = connectors.LookUpJoin, st.SQL
	edits, err := s.session.Exec(ctx, a.rest(st))
	row, _ := last.Columns[0].At(last.Len() - 1)
	a.row, a.done, a.edits = string(row), last.Done, a.edits+edits
	return err
}

// reviewAhead drops those edits if the rest of the source repeated a key, or changed how keys are joined.
func (l *load) reviewAhead(ctx context.Context) error {
	a := &l.intake.ahead
	if a.row == "" || l.intake.noRepeats && a.sql == l.editsStatement("", againstCurrentSQL).SQL {
		return nil
	}
	*a = ahead{}
	return l.exec(ctx, l.statement("drop the edits so far", "delete from {edits}"))
}
