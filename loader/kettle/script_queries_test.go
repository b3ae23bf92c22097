package kettle_test

import "testing"

func TestScriptsQueryADatabaseAndChangeNone(t *testing.T) {
	onEachDatabase(t, sourceRows, func(t *testing.T, d database) {
		asking := func(code string) string {
			return ktr(step("in", "TableInput", entryTags("connection", "dw", "sql", `select n as "n" from src where n < 3 order by n`)),
				step("ask", "ScriptValueMod", scriptOf("N", "name=x;type=String", code)), step("out", "Dummy", ""), hops("in", "ask", "out"))
		}
		d.expect(asking(`var rows = fireToDB("dw", "select count(*), min(a), max(null + n) from src where n <= " + n + ";")
			var x = [rows.length, parseInt(rows[0][0]) + 1, rows[0][1], rows[0][2] == null].join()`), "n | x", "1 | 1,2,a1,true", "2 | 1,3,a1,true")
		d.fails(asking(`fireToDB("dw", "delete from src")`), "is not one query")
	})
}

func TestScriptMayDeclareNoField(t *testing.T) {
	newBench(t).expect(ktr(step("in", "RowGenerator", "<limit>1</limit><fields><field><name>a</name><type>String</type><nullif>x</nullif></field></fields>"),
		step("js", "ScriptValueMod", entryTags("compatible", "N", "script", `writeToLog("m", a)`)), step("out", "Dummy", ""), hops("in", "js", "out")), "a", "x")
}
