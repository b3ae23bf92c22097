package kettle_test

import "testing"

func TestScriptsQueryADatabaseAndChangeNone(t *testing.T) {
	onEachDatabase(t, sourceRows, func(t *testing.T, d database) {
		asking := func(code string) string {
			return queryInto("select n from src where n < 3 order by n", "ScriptValueMod", scriptOf("N", "name=x;type=String", code))
		}
		d.expect(asking(`var rows = fireToDB("dw", "select count(*), min(a), max(null + n) from src where n <= " + n + ";")
			var x = [rows.length, parseInt(rows[0][0]) + 1, rows[0][1], rows[0][2] == null].join()`), "n | x", "1 | 1,2,a1,true", "2 | 1,3,a1,true")
		d.fails(asking(`fireToDB("dw", "delete from src")`), "is not one query")
	})
}
