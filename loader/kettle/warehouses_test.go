package kettle_test

import "testing"

func TestArgumentKeepsItsTypeWhereAQuerySelectsIt(t *testing.T) {
	d := onDatabase(t, "mysql", "create table days (day date, word varchar(9)); insert into days values ('2024-01-31', 'x'); create table t (day date, word varchar(9))")
	d.run(ktr(step("days", "TableInput", entryTags("connection", "dw", "sql", "select day, word from days")),
		step("echo", "TableInput", entryTags("connection", "dw", "sql", "select ? as day, ? as word", "lookup", "days", "execute_each_row", "Y")),
		step("write", "TableOutput", entryTags("connection", "dw", "table", "t")), hops("days", "echo", "write")))
	d.w.Expect(t, "select * from t", "2024-01-31 | x")
}

func TestInputsOfUnlikeTypesMerge(t *testing.T) {
	d := onDatabase(t, "mysql", "create table t (n int, day datetime)")
	d.run(ktr(step("a", "TableInput", entryTags("connection", "dw", "sql", "select 7 as n, date '2024-01-31' as day")),
		step("b", "TableInput", entryTags("connection", "dw", "sql", "select null as n, timestamp '2024-02-01 10:00:00' as day")),
		step("write", "TableOutput", entryTags("connection", "dw", "table", "t")), hops("a", "write"), hops("b", "write")))
	d.w.Expect(t, "select n, hour(day) from t order by day", "7 | 0", "NULL | 10")
}

func TestFactLookupInfersByItsOwnKey(t *testing.T) {
	d := onDatabase(t, "postgres", sourceRows+"create table dim (tk integer primary key, nr integer, since timestamp, till timestamp, code integer, town varchar(9))")
	d.w.MustRun(t, `steps: [{table_input: {sql: "select 1 as code, 'Oslo' as town"}}, {dimension: {table: dim, key: [code, town], surrogate_key: tk, version: nr, valid_from: since, valid_to: till}}]`)
	d.expect(queryInto("select id from src where n < 3 order by n", "DimensionLookup", dimensionStep("Y", "tablemax", "")), "id | id_1", "1 | 1", "2 | 2")
}
