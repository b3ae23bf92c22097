package kettle_test

import "testing"

func TestAWronglyGuessedTypeCountsOnlyWhereTheFieldIsUsed(t *testing.T) {
	b := newBench(t)
	b.Write(t, "a.csv", "id,note,code\n1,see 2,7b\n")
	reading := func(lazy, selection string) string {
		return toOut(step("in", "CsvInput", tagged("filename=a.csv", "separator=,", "header=Y", "lazy_conversion="+lazy)+
			declared("id:Integer", "note:Boolean", "code:Integer")), step("pick", "SelectValues", "<fields>"+selection+"</fields>"))
	}
	b.expect(reading("Y", tagList("field", "name", "id")), "id", "1")
	b.expect(reading("Y", tagList("remove", "name", "note", "code")), "id", "1")
	b.Refuse(t, b.pipeline(reading("Y", tagList("field", "name", "id", "NOTE"))), "is not true or false")
	b.Refuse(t, b.pipeline(reading("Y", tagList("remove", "name", "note"))), "7b")
	b.Refuse(t, b.pipeline(reading("N", tagList("field", "name", "id"))), "7b")
}

func TestAQuerysFieldKeepsItsTypeBesideANewOneOfItsName(t *testing.T) {
	d := onDatabase(t, "sqlite", "create table t (n integer); insert into t values (7)")
	calculate := func(name string, line string) string {
		return step(name, "Calculator", tagList("calculation", "field_name calc_type field_a field_b value_type", line))
	}
	for _, query := range []string{"select n from t", "select * from t", "select t.* from t"} {
		for _, adding := range []string{
			calculate("first", "n,CONSTANT,x,,String"), step("first", "ScriptValueMod", scriptOf("N", "name=x;rename=n;type=String", "var x = 'x'")),
		} {
			d.gives(toOut(step("in", "TableInput", tagged("connection=dw", "sql="+query)), adding, calculate("second", "twice,ADD,n,n,Integer")),
				"n | n_1 | twice", "7 | x | 14")
		}
	}
}
