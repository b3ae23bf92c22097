package kettle_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestKettlesFaultsInDimensionsAreLeftBehind(t *testing.T) { replayAll(t, "better/d*") }

// Each table is as Kettle left it after its last run, and Ladle has never seen it.
func TestATableThatKettleLoadedIsContinuedUnchanged(t *testing.T) {
	dirs, err := filepath.Glob(filepath.Join("testdata", "recorded", "same", "[cdt][0-9]*"))
	must(t, err)
	for _, dir := range dirs {
		if name := filepath.Base(dir); name[0] == 't' && name[1] != '5' {
			continue
		}
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			continueRecorded(t, dir)
		})
	}
}

func continueRecorded(t *testing.T, dir string) {
	d := onDatabase(t, "postgres", "")
	must(t, os.CopyFS(d.Dir, os.DirFS(dir)))
	var recorded recording
	must(t, json.Unmarshal([]byte(d.Read(t, "case.json")), &recorded))
	d.w.Exec(t, d.Read(t, recorded.Setup))
	for _, run := range recorded.Runs {
		if run.SQL != "" {
			d.w.Exec(t, d.Read(t, run.SQL))
		}
	}
	last := len(recorded.Runs)
	dump := strings.NewReplacer("<run1>", "2024-05-01 02:00:00.123", "<run2>", "2024-05-02 02:00:00.456", "<today>", "2024-05-02").
		Replace(d.Read(t, fmt.Sprintf("expected/run%d/table.csv", last)))
	rows, err := csv.NewReader(strings.NewReader(dump)).ReadAll()
	must(t, err)
	table := regexp.MustCompile(`from (\w+)`).FindStringSubmatch(recorded.Dump)[1]
	script := "delete from " + table + ";"
	for _, row := range rows[1:] {
		for i, value := range row {
			if value != "NULL" {
				row[i] = "'" + strings.ReplaceAll(value, "'", "''") + "'"
			}
		}
		script += "insert into " + table + " values (" + strings.Join(row, ", ") + ");"
	}
	d.w.Exec(t, script)
	before := d.w.Rows(t, recorded.Dump)
	d.run(d.Read(t, recorded.Runs[last-1].KTR))
	if after := d.w.Rows(t, recorded.Dump); len(before) != len(rows)-1 || !slices.Equal(after, before) {
		t.Errorf("Kettle left:\n%s\nLadle left:\n%s", strings.Join(before, "\n"), strings.Join(after, "\n"))
	}
}

const dimensionTable = `create table dim (tk integer primary key, nr integer, since timestamp, till timestamp, code integer,
	town varchar(9), b varchar(9), note varchar(9) default 'new', rank_ integer not null);`

// dimensionStep spells the settings of Dimension lookup/update. Fields are column, field and type of update.
func dimensionStep(update, method, more string, fields ...string) string {
	return "<table>dim</table><update>" + update + "</update><fields>" + tagList("key", "lookup name", "code,id") +
		"<date><from>since</from><to>till</to></date>" + tagList("field", "lookup name update", fields...) +
		"<return><name>tk</name><rename>id</rename><creation_method>" + method + "</creation_method><version>nr</version></return></fields>" + more
}

func TestDimensionWritesOnlyTheColumnsThatItNames(t *testing.T) {
	onEachDatabase(t, sourceRows+dimensionTable, func(t *testing.T, d database) {
		load := dimensionStep("Y", "tablemax", "<min_year>1971</min_year><max_year>2036</max_year>", "town,a,Insert")
		d.gives(queryInto(allSource, "DimensionLookup", load), "id | a | b | id_1", "1 | a1 | b1 | 1", "2 | a2 | b2 | 2", "NULL | a3 | NULL | 0", "2 | a4 | b4 | 2", "NULL | a5 | b5 | 0")
		d.w.Exec(t, "update src set a = '' where n = 1; update dim set note = 'old', rank_ = 5")
		// With no step after it, the rows stay in the database.
		d.run(ktr(step("in", "TableInput", "<connection>dw</connection><sql>select id, a, b from src where n != 2</sql>"),
			step("it", "DimensionLookup", "<connection>dw</connection>"+load), hops("in", "it")))
		d.w.Expect(t, "select tk, nr, code, town, b, note, rank_ from dim order by 1",
			"0 | 1 | NULL | NULL | NULL | old | 5", "1 | 1 | 1 | a1 | NULL | old | 5", "2 | 1 | 2 | a4 | NULL | old | 5", "3 | 2 | 1 | NULL | NULL | new | 5")
		d.w.Expect(t, "select since, till from dim where tk = 2", "1971-01-01 | 2036-12-31 23:59:59.999")
		d.fails(queryInto(allSource, "DimensionLookup", strings.Replace(load, ">dim<", ">absent<", 1)), "has no table")
	})
}

func TestDimensionWithoutAttributesAddsWhatItMisses(t *testing.T) {
	onEachDatabase(t, sourceRows+dimensionTable, func(t *testing.T, d database) {
		d.gives(queryInto("select id from src order by n", "DimensionLookup", dimensionStep("Y", "tablemax", "")), "id | id_1", "1 | 1", "2 | 2", "NULL | 0", "2 | 2", "NULL | 0")
		d.w.Expect(t, "select tk, code from dim order by 1", "0 | NULL", "1 | 1", "2 | 2")
	})
}

func TestDimensionLookupTakesOneOfSeveralVersions(t *testing.T) {
	d := onDatabase(t, "sqlite", sourceRows+dimensionTable+`insert into dim (tk, since, till, code, town, rank_) values
		(5, '1900-01-01', '2199-12-31', 1, 'Oslo', 0), (6, '1900-01-01', '2199-12-31', 1, 'Bern', 0)`)
	d.expect(queryInto("select id from src where n < 3 order by n", "DimensionLookup", dimensionStep("N", "tablemax", "", "town,place,String")),
		"id | id_1 | place", "1 | 5 | Oslo", "2 | 0 | NULL")
}

func TestTableMaximumPassesOverASerialColumnsSequence(t *testing.T) {
	d := onDatabase(t, "postgres", sourceRows+strings.Replace(dimensionTable, "tk integer", "tk bigserial", 1)+
		`insert into dim (tk, nr, since, till, code, town, rank_) values (1, 1, '1900-01-01', '2199-12-31 23:59:59.999', 9, 'Oslo', 0);
		create table junk (tk bigserial primary key, a varchar(9)); insert into junk values (1, 'a9'); create sequence numbers start 40`)
	const first = "select id, a from src where n = 1"
	d.expect(queryInto(first, "DimensionLookup", dimensionStep("Y", "tablemax", "", "town,a,Insert")), "id | a | id_1", "1 | a1 | 2")
	d.expect(queryInto(first, "DimensionLookup", dimensionStep("Y", "sequence", "<sequence>numbers</sequence>", "town,id,Insert")), "id | a | id_1", "1 | a1 | 40")
	d.expect(queryInto(first, "CombinationLookup", "<table>junk</table><fields>"+tagList("key", "lookup name", "a,a")+
		"<return><name>tk</name><creation_method>tablemax</creation_method></return></fields>"), "id | a | tk", "1 | a1 | 2")
}

func TestMySQLsUnknownRowIsNumberOne(t *testing.T) {
	d := onDatabase(t, "mysql", sourceRows+strings.NewReplacer("tk integer", "tk integer auto_increment", ";", " engine = MyISAM;").Replace(dimensionTable))
	onMySQL := func(query, settings string) string {
		return strings.Replace(queryInto(query, "DimensionLookup", settings), "<step>", "<connection><name>dw</name><type>MYSQL</type></connection><step>", 1)
	}
	for range 2 {
		d.expect(onMySQL("select id, a from src where n in (1, 3) order by n", dimensionStep("Y", "autoinc", "", "town,a,Insert")), "id | a | id_1", "1 | a1 | 2", "NULL | a3 | 1")
	}
	d.expect(onMySQL("select id from src where n < 3 order by n", dimensionStep("N", "autoinc", "")), "id | id_1", "1 | 2", "2 | 1")
	d.w.Expect(t, "select tk, code from dim order by 1", "1 | NULL", "2 | 1")
}

func TestCombinationHashesAreJavas(t *testing.T) {
	d := onDatabase(t, "postgres", "create table junk (tk int primary key, h bigint, n numeric(20,2), f float8, day date)")
	// 150 * 31 + 2; the halves of 0x3ff8000000000000 joined; the milliseconds of a day; then 32 ^ 4 ^ 2 for NULL.
	d.run(queryInto("select n::numeric(20,2), f::float8, day::date from (values (1.5, 1.5, '1970-01-02'), (null, null, null)) v (n, f, day)", "CombinationLookup",
		"<table>junk</table><crc>Y</crc><crcfield>h</crcfield><fields>"+tagList("key", "lookup name", "n,n", "f,f", "day,day")+"<return><name>tk</name></return></fields>"))
	d.w.Expect(t, "select h from junk order by tk", fmt.Sprint((150*31+2)^0x3ff80000^86_400_000), fmt.Sprint(32^4^2))
}
