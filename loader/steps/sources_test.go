package steps_test

import "testing"

func TestOneSourceDoesNotSettleTheSpellingOfAnother(t *testing.T) {
	both := func(first, second, typ string) string {
		return chain("name: a, given: {fields: [v], rows: "+first+"}", "name: b, given: {fields: [v], rows: "+second+"}",
			"from: [a, b], select: {types: {v: "+typ+"}}")
	}
	b := newBench(t)
	b.Refuse(t, both(`[["1.234,5"]]`, `[["7"], ["1.250"]]`, "decimal"), "line 2", `"1.250" can be read in two ways`, `"1.234,5" of another source`)
	b.Refuse(t, both(`[[02/01/2024]]`, `[[31/01/2024]]`, "date"), `"02/01/2024" can be read in two ways`)
	b.Expect(t, both(`[["1.234,5"]]`, `[["1.250"], ["2,5"]]`, "decimal"), "v", "1234.5", "1250", "2.5")
	b.Expect(t, both(`[["1.5"]]`, `[["1.250"]]`, "decimal"), "v", "1.5", "1.250")
	b.Expect(t, both(`[[31/01/2024]]`, `[[2024-01-02]]`, "date"), "v", "2024-01-31", "2024-01-02")
}
