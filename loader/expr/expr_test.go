package expr_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
	"github.com/ladle-etl/ladle/loader/expr"
)

// table makes rows from "name[:type];name|value;value|...". An empty value is NULL, and a
// field without a type is untyped, as a file's is.
func table(t testing.TB, text string) (expr.Env, *loader.Batch) {
	t.Helper()
	lines := strings.Split(text, "|")
	env := expr.Env{Param: func(name string) (any, error) {
		value, found := map[string]any{"none": nil, "two": int64(2), "on": true, "half": "10.5", "code": "D", "since": "2024-01-31", "zero": int64(0)}[name]
		if !found {
			return nil, loader.Invalidf(":%s is not set", name)
		}
		return value, nil
	}}
	for heading := range strings.SplitSeq(lines[0], ";") {
		name, typeName, typed := strings.Cut(heading, ":")
		field := loader.Field{Name: name}
		if typed {
			var err error
			if field.Type, err = convert.ParseType(typeName); err != nil {
				t.Fatal(err)
			}
		}
		env.Fields = append(env.Fields, field)
	}
	batch := &loader.Batch{File: "in.csv", Columns: make([]loader.Vector, len(env.Fields))}
	for i, line := range lines[1:] {
		batch.Lines = append(batch.Lines, int64(i+2))
		for column, value := range strings.Split(line, ";") {
			if value == "" {
				batch.Columns[column].AppendNull()
			} else {
				batch.Columns[column].AppendString(value)
			}
		}
	}
	return env, batch
}

func test(text string, env expr.Env, batch *loader.Batch) (string, error) {
	e, err := expr.Parse(text)
	if err != nil {
		return "", err
	}
	condition, err := e.Condition(env)
	if err != nil {
		return "", err
	}
	passed, err := condition.Test(context.Background(), batch)
	marks := ""
	for _, holds := range passed {
		marks += map[bool]string{true: "T", false: "-"}[holds]
	}
	return marks, err
}

func eval(text string, env expr.Env, batch *loader.Batch) (shown []string, typ loader.Type, err error) {
	e, err := expr.Parse(text)
	if err != nil {
		return nil, typ, err
	}
	value, err := e.Value(env)
	if err != nil {
		return nil, typ, err
	}
	typ = value.Field("x").Type
	values, err := value.Eval(context.Background(), batch)
	for row := range values.Len() {
		if text, ok := values.At(row); ok {
			shown = append(shown, loader.Display(string(text), typ.Kind))
		} else {
			shown = append(shown, "NULL")
		}
	}
	return shown, typ, err
}

func TestConditions(t *testing.T) {
	for _, c := range []struct{ text, rows, want string }{
		{"op = 'D'", "op|D|U||d", "T---"},
		{"op <> 'D'", "op|D|U|", "-T-"},
		{"op is distinct from 'D'", "op|D|U|", "-TT"},
		{"OP in ('D', 'X')", "op|D|U||X", "T--T"},
		{"op not in ('D', null)", "op|D|U", "--"},
		{"deleted = 1", "deleted|1|0|1.0|01|true|N|2|", "T-TTT---"},
		{"0 = deleted", "deleted|1|0|false", "-TT"},
		{"deleted = 1", "deleted:boolean|1|0", "T-"},
		{"deleted = 'Y'", "deleted:boolean|1|0", "T-"},
		{"deleted = true", "deleted:integer|1|0", "T-"},
		{"deleted = 1", "deleted:char(1)|1|0", "T-"},
		{"is_deleted", "Is Deleted|true|Y|1|yes|no|F|0|", "TTTT----"},
		{"not is_deleted", "is_deleted:char(1)|Y|N|", "-T-"},
		{"is_deleted is not true", "is_deleted|Y|N|", "-TT"},
		{"deleted_at is not null", "deleted_at|2024-01-31|", "T-"},
		{"deleted_at = ''", "deleted_at|x|", "-T"},
		{"deleted_at != ''", "deleted_at|x|", "T-"},
		{"op in ('', 'D')", "op|x||D", "-TT"},
		{"amount > 10.5", "amount|9|10.50|10.51|100|-11|1e2|", "--TT-T-"},
		{"amount > 10.5", "amount|9,5|1.234,5", "-T"},
		{"amount in (1.5, 2)", "amount|1.50|2.0|20", "TT-"},
		{"amount > :half", "amount|9|100", "-T"},
		{"amount between 2 and :half", "amount|1|2|10.5|11", "-TT-"},
		{"zip = '00731'", "zip|00731|731", "T-"},
		{"day < date '2024-01-31'", "day|2024-01-30|2024-01-31|2024-01-30 23:59", "T-T"},
		{"day > date '2024-01-31'", "day|2024-01-31 00:00:01|2024-01-31", "T-"},
		{"day < '2024-01-31'", "day|31.12.2023|01.02.2024", "T-"},
		{"day = :since", "day|31 Jan 2024|1 Feb 2024", "T-"},
		{"day >= '2024-01-31 10:00'", "day:date|2024-01-31|2024-02-01|infinity", "-TT"},
		{"name < 'M'", "name|Ann|Zoe", "T-"},
		{"a = b", "a;b|x;x|1;1.1", "T-"},
		{"cast(a as decimal) < b", "a;b|9;10|10;9", "T-"},
		{"coalesce(a, b) > 9", "a;b|;10|9;10", "T-"},
		{"nullif(a, 'n/a') > 9", "a|n/a|10", "-T"},
		{"op = :none or :none is null", "op|D|", "TT"},
		{"op < :none", "op|D", "-"},
		{"op = :code and :on", "op|D|U", "T-"},
		{"kind = 'n' and value > 5", "kind;value|n;6|t;abc|n;4", "T--"},
		{"d = 0 or n / d > 1", "n;d|1;0|4;2|1;2", "TT-"},
		{`"Unit Price" * 2 = 3 -- doubled`, "unit_price|1.5", "T"},
		{"date = year /* names */", "date;year|a;a", "T"},
		{"name like 'A%'", "name|Ann|ann|", "T--"},
		{"name ilike '_NN'", "name|Ann|Änn|nn", "TT-"},
		{`name like 'C:\%'`, `name|C:\x|C:%`, "T-"},
		{"name like '%!%' escape '!'", "name|5%|5", "T-"},
		{"id = 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'", "id:uuid|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "T"},
		{"true", "a|1|2", "TT"},
		{"1 / :zero = a", "a", ""},
	} {
		env, batch := table(t, c.rows)
		if got, err := test(c.text, env, batch); err != nil || got != c.want {
			t.Errorf("%s over %s: got %q, %v; want %q", c.text, c.rows, got, err, c.want)
		}
	}
}

func TestValues(t *testing.T) {
	for _, c := range []struct{ text, rows, typ, want string }{
		{"0.1 + 0.2", "a|1|2", "decimal", "0.3|0.3"},
		{"a * 1.10", "a|19.99|", "decimal", "21.9890|NULL"},
		{"a / 2", "a:integer|7|-1|8", "decimal", "3.5|-0.5|4"},
		{"a / 3", "a|2|1000000000000", "decimal", "0.6666666666666667|333333333333.33333333"},
		{"a + :two", "a:integer|7", "integer", "9"},
		{"a * a", "a|99999999999999999999", "decimal", "9999999999999999999800000000000000000001"},
		{"a", "a|007", "untyped", "007"},
		{"'Propinsi ' || name", "name|Bali|", "text", "Propinsi Bali|NULL"},
		{"cast(a * 1 as integer)", "a|1.5|-2.5", "integer", "2|-3"},
		{"a::decimal(5,2)", "a|1.005", "decimal(5,2)", "1.01"},
		{"case a when 'M' then 'male' when 'F' then 'female' end", "a|F|M|X|", "text", "female|male|NULL|NULL"},
		{"case when :zero > 0 then 1 / :zero else 0 end", "a|1", "decimal", "0"},
		{"coalesce(a, 0)", "a|1.5|", "decimal", "1.5|0"},
		{"coalesce(a, b)", "a;b|007;|;x", "untyped", "007|x"},
		{"substr(a, -3) || substr(a, 0, 1)", "a|ladle", "text", "dlel"},
		{"d + 1", "d:date|2024-02-28|infinity", "date", "2024-02-29|infinity"},
		{"d - date '2024-01-01'", "d|31.01.2024", "integer", "30"},
		{"d - interval :two month", "d:date|2024-04-30", "date", "2024-02-29"},
		{"d + interval '36 hours'", "d|2024-01-31", "timestamp", "2024-02-01 12:00:00"},
		{"year(d) * 100 + month(d)", "d|31/01/2024", "integer", "202401"},
		{"a > 1", "a|2|1|", "boolean", "true|false|NULL"},
	} {
		env, batch := table(t, c.rows)
		got, typ, err := eval(c.text, env, batch)
		if err != nil || strings.Join(got, "|") != c.want || typ.String() != c.typ {
			t.Errorf("%s over %s: got %s %q, %v; want %s %q", c.text, c.rows, typ, got, err, c.typ, c.want)
		}
	}
}

func TestMistakes(t *testing.T) {
	env, batch := table(t, "op;a;b;d:date;n:integer")
	for text, want := range map[string]string{
		" ":                            "the expression is empty",
		`op = "X"`:                     "Double quotes name a field. Text goes in single quotes: 'X'.",
		"op = D1":                      `there is no field "D1" (character 6 of "op = D1")`,
		"opp = 'D'":                    "Did you mean op?",
		"op == 'D'":                    "Write = to compare.",
		"a && b":                       "Write and.",
		"op = ‘D’":                     "curly quotes",
		"op = 'D":                      "never closed (character 6",
		"op = null":                    "Write is null",
		"'é' = op and":                 "ends where it needs a value (character 13",
		"(a = 1":                       "ends where it needs )",
		"unit price > 1":               `"Unit Price"`,
		"1 < a < 3":                    "Join two comparisons",
		"end > 1":                      `double quotes: "end"`,
		"a < b":                        "could be ordered as numbers, as dates or as text",
		"a > '10'":                     "Write a number without quotes",
		"d > 2024-01-31":               "the date field d and an integer value do not go together",
		"d > '2024-02-30'":             "does not exist",
		"n = 'x'":                      `"x" is not a number (character 5`,
		"d":                            "the date field d cannot be used as boolean",
		"d - a > 1":                    "could be a date or a number of days",
		"uper(op) = 'D'":               "Did you mean upper?",
		"substr(op) = 'D'":             "Write substr(text, start [, count]).",
		"to_date(a, 'x') = d":          "parse_date",
		"cast(a as intger) = 1":        "Did you mean integer?",
		"op = :nothing":                ":nothing is not set (character 6",
		"a in (select 1)":              "cannot hold a query",
		"regexp_like(a, '(')":          "is not a regular expression",
		"d + interval '1' moon > d":    "not a unit of time",
		"interval '1' day":             "can only be added",
		"extract(eon from d) = 1":      `no part "eon"`,
		"a like 'x!' escape '!'":       "ends with its escape",
		"a > 1e9999":                   "exponent",
		strings.Repeat("(", 201) + "a": "more than 200 levels",
		strings.Repeat("not ", 201):    "more than 200 levels",
		strings.Repeat("a+", 60_000):   "more than 100000 words",
	} {
		_, err := test(text, env, batch)
		if fault, ok := errors.AsType[*loader.Error](err); !ok || !fault.Invalid || fault.Place != (loader.Place{}) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want an invalid expression with %q", text, err, want)
		}
	}
}

func TestRowsThatFail(t *testing.T) {
	for _, c := range []struct{ text, rows, want string }{
		{"k = 'x' and amount > 1", "k;Amount|y;?|x;2|x;n/a", `in.csv line 4, column Amount: "n/a" is not a number (character 13 of`},
		{"gone", "gone|Y|N|maybe", `in.csv line 4, column gone: "maybe" is not true or false`},
		{"1 / a > 0", "a|1|2|0.0", "in.csv line 4: division by zero (character 3"},
		{"a * a > 0", "a:integer|1|2|9999999999", "in.csv line 4: the result is too large for an integer"},
		{"d < date '2024-01-31'", "d|||01/02/2024", "in.csv line 4, column d"},
		{"d + 1 > d", "d:date|||9999-12-31", "in.csv line 4: the result falls outside"},
		{"sqrt(a) > 0", "a|1|2|-1", "in.csv line 4: the result is not a finite number"},
		{"lpad('x', a) = 'x'", "a|1|2|9999999999", "in.csv line 4: the result is too long"},
	} {
		env, batch := table(t, c.rows)
		_, err := test(c.text, env, batch)
		cause, ok := errors.AsType[*loader.RowError](err)
		if !ok || cause.Row != 2 || loader.Errors(err)[0].Invalid || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestNamesAreListed(t *testing.T) {
	e, err := expr.Parse(`a = :x and "B c" in (a, :x, :a) and extract(year from d) > 1`)
	if err != nil || !slices.Equal(e.Fields(), []string{"a", "B c", "d"}) || !slices.Equal(e.Params(), []string{"x", "a"}) {
		t.Fatalf("got %q and %q, %v", e.Fields(), e.Params(), err)
	}
}

func TestFieldsKeepTheirSpelling(t *testing.T) {
	env, batch := table(t, "day;amount;n;m|01/02/2024;1.234;9;10")
	env.Fields[0].Spelling.Mask = "MM/dd/yyyy"
	env.Fields[1].Spelling.CommaLikely = true
	env.Fields[2].Declared.Kind = loader.Integer
	for _, text := range []string{"day = date '2024-01-02'", "month(coalesce(day, day)) = 1", "n < m"} {
		if got, err := test(text, env, batch); got != "T" {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
	for _, text := range []string{"amount > 2", "trim(amount) > 2", "coalesce(amount, m) > 2"} {
		if _, err := test(text, env, batch); err == nil || !strings.Contains(err.Error(), "thousands mark") {
			t.Errorf("%s: got %v, want doubt about the mark", text, err)
		}
	}
}

func TestZone(t *testing.T) {
	env, batch := table(t, "at:timestamptz|2024-03-30 23:30:00+00")
	env.Zone, _ = time.LoadLocation("Europe/Berlin")
	env.Now = time.Date(2024, 3, 30, 23, 30, 0, 0, time.UTC)
	for _, text := range []string{
		"at = timestamp '2024-03-31 00:30'", "day(at) = 31", "current_date = '2024-03-31'", "at = now()",
		"at + interval '1' day = at + interval '23' hour", "date_trunc('day', at) = timestamptz '2024-03-30 23:00Z'",
	} {
		if got, err := test(text, env, batch); got != "T" {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}

// Forms that use their subject twice must not double the work at each level.
func TestDeepAndLongExpressions(t *testing.T) {
	env, batch := table(t, "a|1")
	nest := func(before, after string) string {
		return strings.Repeat(before, 199) + "a" + strings.Repeat(after, 199)
	}
	for _, text := range []string{
		nest("nullif(", ", 'x')") + " = 1", nest("coalesce(", ", a)") + " = 1", nest("case ", " when 2 then 2 when 1 then 1 end") + " = 1",
		nest("(", " between true and true)"), strings.Repeat("a + ", 4999) + "a = 5000", strings.Repeat("a = 2 or ", 5000) + "a = 1",
	} {
		if got, err := test(text, env, batch); got != "T" {
			t.Errorf("%.40s: got %q, %v", text, got, err)
		}
	}
}

func TestValueAs(t *testing.T) {
	env, batch := table(t, "a|1.25")
	e, _ := expr.Parse("a * 3")
	to := loader.Type{Kind: loader.Decimal, Precision: 4, Scale: 1}
	value, err := e.ValueAs(env, to)
	if err != nil {
		t.Fatal(err)
	}
	values, err := value.Eval(context.Background(), batch)
	if got, _ := values.At(0); err != nil || string(got) != "3.8" || value.Field("x").Type != to {
		t.Errorf("got %s %q, %v", value.Field("x").Type, got, err)
	}
}
