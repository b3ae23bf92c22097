package kettle_test

import (
	"testing"
)

func editT(keys string, values ...string) string {
	return "<lookup><table>t</table>" + keys + tagList("value", "name rename update", values...) + "</lookup>"
}

func TestInsertUpdateGivesTheResultOfRowOrder(t *testing.T) {
	for name, keys := range map[string]string{"set-based": findBy("id,=,id"), "one by one": findBy("id,=,id", "id,IS NOT NULL")} {
		t.Run(name, func(t *testing.T) {
			onEachDatabase(t, sourceRows, func(t *testing.T, d database) {
				d.gives(queryInto(allSource, "InsertUpdate", editT(keys, "id,id,N", "a,a,Y", "b,b,N")),
					"id | a | b", "1 | a1 | b1", "2 | a2 | b2", "NULL | a3 | NULL", "2 | a4 | b4", "NULL | a5 | b5")
				d.w.Expect(t, allOfT, "1 | a1 | old", "NULL | a3 | NULL", "2 | a4 | b2", "NULL | a5 | b5", "7 | seven | NULL")
			})
		})
	}
}

func TestInsertUpdateInsertsOnlyTheListedColumns(t *testing.T) {
	d := onDatabase(t, "sqlite", sourceRows)
	d.run(queryInto("select * from src where n < 3", "InsertUpdate", "<update_bypassed>Y</update_bypassed>"+editT(findBy("id,=,id"), "a,a,Y")))
	d.w.Expect(t, allOfT, "NULL | a2 | none", "1 | old | old", "7 | seven | NULL")
}

func TestInsertUpdateMayMatchNull(t *testing.T) {
	onEachDatabase(t, sourceRows, func(t *testing.T, d database) {
		d.run(queryInto("select * from src where id is null order by n", "InsertUpdate", editT(findBy("id,= ~NULL,id"), "id,id", "a,a")))
		d.w.Expect(t, "select a from t where id is null", "a5")
	})
}

func TestMyISAMLoadsAndKeysFollowTheCollation(t *testing.T) {
	d := onDatabase(t, "mysql", `create table src (n int, a varchar(9)); insert into src values (1, 'OSLO'), (2, 'bern'), (3, 'Bern');
		create table t (k int auto_increment primary key, a varchar(9) collate utf8mb4_general_ci unique, n int) engine = MyISAM;
		insert into t (a, n) values ('Oslo', 0)`)
	const rows = "select * from src order by n"
	d.run(queryInto(rows, "InsertUpdate", editT(findBy("a,=,a"), "a,a,N", "n,n,Y")))
	d.w.Expect(t, "select * from t order by k", "1 | Oslo | 1", "2 | bern | 3")
	lookup := "<lookup><table>t</table>" + findBy("a,=,a") + tagList("value", "name rename", "k,k") + "</lookup>"
	d.expect(queryInto(rows, "DBLookup", lookup), "n | a | k", "1 | OSLO | 1", "2 | bern | 2", "3 | Bern | 2")
	d.expect(queryInto(rows, "DBLookup", "<cache>Y</cache><cache_load_all>Y</cache_load_all>"+lookup), "n | a | k", "1 | OSLO | NULL", "2 | bern | 2", "3 | Bern | NULL")
}

func TestUpdateFailsOrFlagsWhatItMisses(t *testing.T) {
	onEachDatabase(t, sourceRows+"insert into t values (2, 'two', null)", func(t *testing.T, d database) {
		const rows = "select id, a from src where n < 5 order by n"
		update := editT(findBy("id,=,id"), "a,a")
		d.fails(queryInto(rows, "Update", update), "has no row")
		d.gives(queryInto(rows, "Update", "<error_ignored>Y</error_ignored><ignore_flag_field>hit</ignore_flag_field>"+update),
			"id | a | hit", "1 | a1 | 1", "2 | a2 | 1", "NULL | a3 | 0", "2 | a4 | 1")
		d.w.Expect(t, allOfT, "1 | a1 | old", "2 | a4 | NULL", "7 | seven | NULL")
		// Each row finds what the one before it has written.
		d.run(queryInto("select n, n + 1 as m from src where n < 3 order by n", "Update", editT(findBy("id,=,n"), "id,m")))
		d.w.Expect(t, "select id from t order by id", "3", "3", "7")
		d.fails(queryInto(rows, "Update", editT(findBy("id,<,id"), "a,a")), "meets the condition")
	})
}

func TestDeleteByKeyOrCondition(t *testing.T) {
	onEachDatabase(t, sourceRows+"insert into t values (null, 'void', null); insert into t values (4, 'four', null)", func(t *testing.T, d database) {
		d.run(queryInto(allSource, "Delete", editT(findBy("id,=,id"))))
		d.w.Expect(t, "select a from t order by a", "four", "seven", "void")
		d.run(queryInto("select n, n + 1 as m from src where n = 3", "Delete", editT(findBy("id,BETWEEN,n,m"))))
		d.w.Expect(t, "select a from t order by a", "seven", "void")
	})
}

func TestDatabaseLookup(t *testing.T) {
	onEachDatabase(t, sourceRows, func(_ *testing.T, d database) {
		lookup := func(settings string, values ...string) string {
			return queryInto("select n, a from src where n < 4 order by n", "DBLookup",
				"<lookup><table>src</table>"+settings+tagList("value", "name rename type default", values...)+"</lookup>")
		}
		byID := findBy("id,=,n")
		d.gives(lookup(byID+"<orderby>n DESC</orderby>", "a,a,String", "n,m,Integer,-1"), "n | a | a_1 | m", "1 | a1 | a1 | 1", "2 | a2 | a4 | 4", "3 | a3 | NULL | -1")
		d.gives(lookup(findBy("id,>=,n", "b,IS NOT NULL")+"<orderby>n</orderby><eat_row_on_failure>Y</eat_row_on_failure>", "b,x,None", "b,y,None"),
			"n | a | x | y", "1 | a1 | b1 | b1", "2 | a2 | b2 | b2")
		d.fails(lookup(byID+"<fail_on_multiple>Y</fail_on_multiple>", "b,b"), "several rows")
	})
}
