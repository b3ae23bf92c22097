package kettle_test

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/cmd/catalog/catalogtest"
	"github.com/ladle-etl/ladle/connectors/testdb"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steptest"
)

// database is a bench whose connection dw is a warehouse.
type database struct {
	bench
	w *catalogtest.Warehouse
}

func newDatabase(t *testing.T, w *catalogtest.Warehouse, script string) database {
	d := database{newBench(t), w}
	d.Settings.Profiles = loader.ProfileMap{"dw": w.Profiles[loader.DefaultConnection]}
	w.Exec(t, script)
	return d
}

func onEachDatabase(t *testing.T, script string, test func(*testing.T, database)) {
	catalogtest.Each(t, func(t *testing.T, w *catalogtest.Warehouse) { test(t, newDatabase(t, w, script)) })
}

func onDatabase(t *testing.T, kind, script string) database {
	return newDatabase(t, catalogtest.New(t, testdb.New(t, kind)), script)
}

// queryInto spells a transformation in which a query feeds one step, which feeds the step named out.
func queryInto(query, kind, settings string) string {
	return ktr(step("in", "TableInput", "<connection>dw</connection><sql>"+html.EscapeString(query)+"</sql>"),
		step("it", kind, "<connection>dw</connection>"+settings), step("out", "Dummy", ""), hops("in", "it", "out"))
}

func (d database) run(text string) {
	d.t.Helper()
	d.MustRun(d.t, d.pipeline(text))
}

// gives is expect for field names in any case.
func (d database) gives(text string, want ...string) {
	d.t.Helper()
	out := steptest.Collected(d.MustRun(d.t, d.pipeline(text)), "collect")
	got := append([]string{strings.ToLower(strings.Join(loader.FieldNames(out.Fields), " | "))}, out.Rows...)
	if !slices.Equal(got, want) {
		d.t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (d database) fails(text, word string) {
	d.t.Helper()
	d.Refuse(d.t, d.pipeline(text), word)
}

// tagList spells a list, each of whose items has its values apart by commas.
func tagList(item, names string, items ...string) (list string) {
	for _, values := range items {
		list += "<" + item + ">"
		for i, value := range strings.Split(values, ",") {
			list += fmt.Sprintf("<%s>%s</%[1]s>", strings.Fields(names)[i], html.EscapeString(value))
		}
		list += "</" + item + ">"
	}
	return list
}

func findBy(keys ...string) string { return tagList("key", "field condition name name2", keys...) }

const (
	sourceRows = `create table src (n integer, id integer, a varchar(9), b varchar(9));
		insert into src values (1, 1, 'a1', 'b1'); insert into src values (2, 2, 'a2', 'b2'); insert into src values (3, null, 'a3', '');
		insert into src values (4, 2, 'a4', 'b4'); insert into src values (5, null, 'a5', 'b5');
		create table t (id integer, a varchar(9), b varchar(9) default 'none');
		insert into t values (1, 'old', 'old'); insert into t values (7, 'seven', null);`
	allSource = "select id, a, b from src order by n"
	allOfT    = "select id, a, b from t order by a"
)

func TestTableInputLimitsAndReplacesVariables(t *testing.T) {
	d := onDatabase(t, "sqlite", sourceRows)
	input := func(limit, active string) string {
		return ktr("<info><parameters>"+tagList("parameter", "name default_value", "LEAST,3", "NONE,0")+"</parameters></info>",
			step("in", "TableInput", "<connection>dw</connection><sql>select b, '${LEAST}' v from src where n > 2 order by n;</sql><limit>"+limit+
				"</limit><variables_active>"+active+"</variables_active>"), step("out", "Dummy", ""), hops("in", "out"))
	}
	d.expect(input("2", "Y"), "b | v", "NULL | 3", "b4 | 3")
	d.expect(input("${NONE}", "N"), "b | v", "NULL | ${LEAST}", "b4 | ${LEAST}", "b5 | ${LEAST}")
}

func TestTableInputTakesArgumentsByPosition(t *testing.T) {
	onEachDatabase(t, sourceRows, func(_ *testing.T, d database) {
		const two = "select n from src where n in (2, 4) order by n"
		d.gives(queryInto(two, "TableInput", "<lookup>in</lookup><sql>select a from src where a != '?' and n between ? and ? order by n</sql>"), "a", "a2", "a3", "a4")
		d.gives(queryInto(two, "TableInput", "<lookup>in</lookup><execute_each_row>Y</execute_each_row><limit>2</limit><sql>select a from src where n>=? order by n</sql>"),
			"a", "a2", "a3", "a4", "a5")
		d.fails(queryInto(two, "TableInput", "<lookup>in</lookup><sql>select a from src where n = ?</sql>"), "needs one row")
	})
}

func TestTableOutputWritesAllFieldsOrThoseNamed(t *testing.T) {
	onEachDatabase(t, sourceRows, func(t *testing.T, d database) {
		const three = "select id, a, b from src where n in (1, 3) order by n"
		named := "<fields>" + tagList("field", "column_name stream_name", "ID,id", "A,b") + "</fields>"
		d.run(ktr(step("in", "TableInput", "<connection>dw</connection><sql>select id, a, b from src where n = 3</sql>"),
			step("it", "TableOutput", "<connection>dw</connection><table>t</table><truncate>Y</truncate>"+named), hops("in", "it")))
		d.w.Expect(t, allOfT, "NULL | a3 | NULL")
		d.gives(queryInto(three, "TableOutput", "<table>t</table><truncate>Y</truncate><specify_fields>Y</specify_fields>"+named), "id | a | b", "1 | a1 | b1", "NULL | a3 | NULL")
		d.w.Expect(t, "select id, a, b from t order by coalesce(id, 9)", "1 | b1 | none", "NULL | NULL | none")
		d.fails(queryInto("select * from src", "TableOutput", "<table>t</table>"), "has no column for")
		d.fails(queryInto(three, "TableOutput", "<table>absent</table>"), "has no table")
	})
}

func TestTableOutputIgnoresErrorsAndReturnsKeys(t *testing.T) {
	d := onDatabase(t, "postgres", sourceRows+"create table u (k serial primary key, id int not null unique)")
	d.expect(queryInto("select id from src order by n", "TableOutput", "<table>u</table><ignore_errors>Y</ignore_errors>"), "id", "1", "2")
	d.w.Exec(t, "truncate u restart identity")
	d.expect(queryInto("select n * 2 as id from src where n < 3 order by n", "TableOutput", "<table>u</table><return_keys>Y</return_keys><return_field>id</return_field>"),
		"id | id_1", "2 | 1", "4 | 2")
	refused(t, queryInto(allSource, "TableOutput", "<table>t</table><tablename_in_field>Y</tablename_in_field>"), "tablename_in_field")
}

func TestBulkLoadersAreTableOutputs(t *testing.T) {
	for kind, truncates := range map[string]string{
		"PGBulkLoader": "<load_action>TRUNCATE</load_action>", "OraBulkLoader": "<load_action>REPLACE</load_action>",
		"MonetDBBulkLoader": "<truncate>Y</truncate>", "MySQLBulkLoader": "",
	} {
		d := onDatabase(t, "sqlite", "create table s (v integer, at timestamp); insert into s values (1, '2024-01-31 10:00:00'); create table t (id integer, day timestamp)")
		text := queryInto("select * from s", kind, "<table>t</table>"+truncates+tagList("mapping", "stream_name field_name date_mask", "id,v", "day,at,DATE"))
		d.run(text)
		d.expect(text, "v | at", "1 | 2024-01-31 10:00:00")
		want := []string{"1 | 2024-01-31"}
		if truncates == "" {
			want = append(want, want[0])
		}
		d.w.Expect(t, "select * from t", want...)
	}
}

func TestDatabaseJoinRunsItsQueryForEachRow(t *testing.T) {
	onEachDatabase(t, sourceRows, func(_ *testing.T, d database) {
		join := func(more string) string {
			return queryInto("select a, id from src where n < 4 order by n", "DBJoin", "<sql>select b from src where id = ? order by n</sql><parameter>"+
				tagList("field", "name type", "id,Integer")+"</parameter>"+more)
		}
		d.gives(join(""), "a | id | b", "a1 | 1 | b1", "a2 | 2 | b2", "a2 | 2 | b4")
		d.gives(join("<outer_join>Y</outer_join><rowlimit>1</rowlimit>"), "a | id | b", "a1 | 1 | b1", "a2 | 2 | b2", "a3 | NULL | NULL")
	})
}

func TestDynamicSQLRowRunsTheQueryOfEachRow(t *testing.T) {
	const queries = `create table q (n integer, v varchar(99)); insert into q values (1, 'select a, n from src where id = 2 order by n');
		insert into q values (2, 'select a, n from src where n = 0'); insert into q values (3, 'select b, 2.5 from src where n = 1');`
	onEachDatabase(t, sourceRows+queries, func(_ *testing.T, d database) {
		text := queryInto("select n, v from q order by n", "DynamicSQLRow", "<sql>select 'x' as a, 0 as m from q</sql><sql_fieldname>v</sql_fieldname><outer_join>Y</outer_join>")
		d.gives(text, "n | v | a | m", "1 | select a, n from src where id = 2 order by n | a2 | 2", "1 | select a, n from src where id = 2 order by n | a4 | 4",
			"2 | select a, n from src where n = 0 | NULL | NULL", "3 | select b, 2.5 from src where n = 1 | b1 | 2.5")
	})
}

func TestTableInputMayRepeatAName(t *testing.T) {
	d := onDatabase(t, "mysql", sourceRows)
	d.gives(ktr(
		step("in", "TableInput", "<connection>dw</connection><sql>select s.a, t.a from src s join t on t.id = s.id</sql>"), step("out", "Dummy", ""), hops("in", "out")),
		"a | a_1", "a1 | old")
}

func TestExecuteSQLRunsOnceOrForEachRow(t *testing.T) {
	onEachDatabase(t, sourceRows, func(t *testing.T, d database) {
		d.run(ktr(step("it", "ExecSQL", "<connection>dw</connection><sql>"+
			"delete from t where id = 7; update t set b = 'once';</sql>")))
		d.gives(queryInto("select id, a from src where n < 3 order by n", "ExecSQL", "<execute_each_row>Y</execute_each_row><sql>update t set a = '?' where id = ?</sql>"+
			"<update_field>changed</update_field><insert_field>added</insert_field><arguments>"+tagList("argument", "name", "a", "id")+"</arguments>"),
			"id | a | changed | added", "1 | a1 | 1 | 0", "2 | a2 | 0 | 0")
		d.w.Expect(t, allOfT, "1 | a1 | once")
	})
}

func TestExecuteSQLBindsWhatKettlePastes(t *testing.T) {
	d := onDatabase(t, "postgres", sourceRows)
	perRow := func(sql string) string {
		return queryInto("select 'o''k' as v", "ExecSQL", "<execute_each_row>Y</execute_each_row><sql>"+sql+"</sql><arguments>"+tagList("argument", "name", "v")+"</arguments>")
	}
	d.run(perRow("update t set a = '[?]' where id = 1"))
	d.w.Expect(t, "select a from t where id = 1", "[o'k]")
	d.run(ktr(step("it", "ExecSQL", "<connection>dw</connection><sql>truncate t</sql>"), step("out", "Dummy", ""), hops("it", "out")))
	d.w.Expect(t, "select count(*) from t", "0")
	refused(t, perRow("delete from ?"), "no value can stand")
	refused(t, perRow("delete from sales_?"), "sales_?")
}

func TestSequenceCountsOrDraws(t *testing.T) {
	d := onDatabase(t, "postgres", sourceRows+"create sequence numbers start 40")
	const four = "select n from src where n < 5 order by n"
	d.expect(queryInto(four, "Sequence", "<valuename>k</valuename><use_counter>Y</use_counter><start_at>0</start_at><increment_by>5</increment_by><max_value>10</max_value>"),
		"n | k", "1 | 0", "2 | 5", "3 | 10", "4 | 0")
	d.expect(queryInto(four, "Sequence", "<valuename>k</valuename><use_database>Y</use_database><seqname>NUMBERS</seqname>"), "n | k", "1 | 40", "2 | 41", "3 | 42", "4 | 43")
	shared := "</valuename><counter_name>c</counter_name><start_at>1</start_at><increment_by>1</increment_by>"
	d.expect(ktr(step("in", "TableInput", "<connection>dw</connection><sql>select n from src where n in (1, 2) order by n</sql>"), step("one", "Sequence", "<valuename>k"+shared),
		step("two", "Sequence", "<valuename>l"+shared), step("out", "Dummy", ""), hops("in", "one", "two", "out")), "n | k | l", "1 | 1 | 2", "2 | 3 | 4")
}
