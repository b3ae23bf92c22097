package formulas_test

import (
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/loader/expr"
	"github.com/ladle-etl/ladle/loader/kettle/formulas"
)

var speller = formulas.Speller{
	Field: func(name string) (string, string) {
		return expr.Quote(name), map[string]string{"s": "String", "n": "Integer", "x": "Number"}[name]
	},
	Text: func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" },
}

type translator func(string, formulas.Speller) (formulas.Term, error)

func TestWhatIsLackingIsNamed(t *testing.T) {
	for _, c := range []struct {
		translate    translator
		source, want string
	}{
		{formulas.OpenFormula, `VLOOKUP([a];1)`, "VLOOKUP"},
		{formulas.OpenFormula, `LEFT([a],1)`, `","`},
		{formulas.OpenFormula, `[a] +`, "ends too early"},
		{formulas.OpenFormula, strings.Repeat("(", 5000), "nested"},
		{formulas.OpenFormula, strings.Repeat("MOD(1;", 40) + "2" + strings.Repeat(")", 40), "too long"},
		{formulas.Java, `org.acme.Tool.run(s)`, "org.acme.Tool.run"},
		{formulas.Java, `s.hashCode()`, "hashCode"},
		{formulas.Java, `s == "a"`, "equals"},
		{formulas.Java, `n & 1`, `"&"`},
		{formulas.OpenFormula, "\"\xb1\"", "UTF-8"},
		{formulas.Java, `"\377"`, "escape"},
		{formulas.Java, `017`, "017"},
		{formulas.Java, `'a' + 1`, "char"},
		{formulas.Java, strings.Repeat("!", 5000), "nested"},
	} {
		if _, err := c.translate(c.source, speller); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40s: want an error with %s, got %v", c.source, c.want, err)
		}
	}
}

// fuzz checks that whatever is accepted is an expression.
func fuzz(f *testing.F, translate translator, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if term, err := translate(source, speller); err == nil && len(source) < 150 && !strings.Contains(term.SQL, "${") {
			if _, err := expr.Parse(term.SQL); err != nil {
				t.Errorf("%s gave %s: %v", source, term.SQL, err)
			}
		}
	})
}

func FuzzOpenFormula(f *testing.F) {
	fuzz(f, formulas.OpenFormula, `IF(AND([n]>1;NOT([s]=""));LEFT([s];2)&"""";-[x]^2%)`, `DATEDIF(DATE(1;2.5;3e1);NOW();"d")--.5`, `MID(["a b"];FIND("-";[q]);MOD(7;2))`)
}

func FuzzJava(f *testing.F) {
	fuzz(f, formulas.Java, `s == null ? "a\n" : n > 1 && !s.isEmpty() ? s.split("-")[0] + 'c' : q + -n / 2L`,
		`new java.text.SimpleDateFormat("yy").format(d).replaceAll("(.)", "$1") /* c */`, `(int) Math.max(x, 1.5e3d) % Integer.parseInt(s)`)
}
