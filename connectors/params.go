package connectors

import (
	"errors"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

// BindQuery turns a user's query into a statement that can stand in parentheses:
// each :name becomes a placeholder, and a closing semicolon goes.
func BindQuery(syntax Syntax, placeholder func(n int) string, query string, param func(name string) (any, error)) (Statement, error) {
	query, err := syntax.OneQuery(query)
	if err != nil {
		return Statement{}, err
	}
	var st Statement
	var faults []error
	st.SQL = syntax.ReplaceParams(query, func(name string, tested bool) string {
		value, err := param(name)
		faults = append(faults, err)
		return st.BindParam(placeholder, value, tested)
	})
	return st, errors.Join(faults...)
}

// BindParam adds a parameter's value to the arguments, and spells its place.
func (st *Statement) BindParam(placeholder func(n int) string, value any, tested bool) string {
	// `:name is null` gives a database no type for its placeholder, and needs none.
	switch {
	case !tested:
		st.Args = append(st.Args, value)
		return placeholder(len(st.Args))
	case value == nil:
		return "null"
	}
	return "1"
}

// OneQuery gives a user's query without what ends it.
func (s Syntax) OneQuery(query string) (string, error) {
	if s.Splitter != nil {
		// A query is no script: & is only text in it. One that was copied from a script may keep its slash.
		s.Splitter, query = nil, strings.TrimSuffix(strings.TrimSpace(query), "\n/")
	}
	statements := s.Split(query)
	if len(statements) != 1 {
		return "", loader.Invalidf("the SQL must be one query, and has %d statements", len(statements))
	}
	return statements[0].SQL, statements[0].Refusal
}

// ReplaceParams puts what spell gives in the place of each :name. Tested says that IS NULL or IS NOT NULL follows.
func (s Syntax) ReplaceParams(sql string, spell func(name string, tested bool) string) string {
	var text strings.Builder
	tokens := slices.Collect(s.tokens(sql))
	for i, t := range tokens {
		if t.kind == paramToken {
			t.text = spell(t.text[1:], startsWithIs(tokens[i+1:]))
		}
		text.WriteString(t.text)
	}
	return text.String()
}

// startsWithIs reports whether the tokens start with IS NULL or IS NOT NULL.
func startsWithIs(tokens []token) bool {
	wanted := "is"
	for _, t := range tokens {
		switch {
		case t.kind == blankToken, wanted == "null" && t.is("not"):
		case !t.is(wanted):
			return false
		case wanted == "null":
			return true
		default:
			wanted = "null"
		}
	}
	return false
}

// Params lists the names that a query binds.
func (s Syntax) Params(query string) []string {
	var names []string
	for t := range s.tokens(query) {
		if t.kind == paramToken && !slices.Contains(names, t.text[1:]) {
			names = append(names, t.text[1:])
		}
	}
	return names
}
