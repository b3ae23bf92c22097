package kettle_test

import (
	"strings"
	"testing"
)

func TestCalculatorFunctions(t *testing.T) {
	const sunday, tuesday = "Date 2021/01/03 10:20:30.000", "Date 2021/01/12 09:00:00.500"
	for _, c := range [][5]string{ // function, settings of the result, A, B, result
		{"ADD", "Integer", "Integer 1", "Number 2.5", "4"},
		{"ADD", "None", "Number 1.5", "Integer 2", "3.5"},
		{"ADD", "String", "String 1", "Number 2", "12.0"},
		{"ADD", "Integer", "Integer 1", "Integer ", "NULL"},
		{"ADD", "Boolean", "Boolean N", "Boolean Y", "1"},
		{"ADD3", "String", "String a", "String b", "abb"},
		{"SUBTRACT", "Integer", tuesday, "Date 2021/01/12 09:00:00.000", "500"},
		{"SUBTRACT", "Integer", "BigNumber 5", "BigNumber 0.1", "4"},
		{"MULTIPLY", "String", "String ab", "Integer 2", "abab"},
		{"MULTIPLY", "String;conversion_mask=0.00", "Number 1.5", "Integer 3", "4.50"},
		{"DIVIDE", "Number", "Integer -7", "Integer 2", "-3"},
		{"DIVIDE", "Number", "Number 7", "Integer 2", "3.5"},
		{"DIVIDE", "Integer", "Number 7", "Integer 2", "4"},
		{"SQUARE", "None", "Integer 3", "", "9"},
		{"SQUARE_ROOT", "None", "Integer 8", "", "3"},
		{"PERCENT_1", "Number", "Integer 1", "Integer 3", "33"},
		{"PERCENT_2", "Number", "Number 50", "Integer 5", "47.5"},
		{"PERCENT_3", "Number", "Integer 50", "Integer 5", "52"},
		{"COMBINATION_1", "Integer", "Integer 1", "Integer 3", "10"},
		{"COMBINATION_2", "Number", "Number 3", "Number 4", "5"},
		{"REMAINDER", "Integer", "Integer 7", "Number 3.6", "3"},
		{"ROUND_1", "None", "Number -2.5", "", "-2"},
		{"ROUND_STD_1", "None", "Number -2.5", "", "-3"},
		{"ROUND_2", "None", "Number -2.345", "Integer 2", "-2.34"},
		{"ROUND_STD_2", "None", "Number -2.345", "Integer 2", "-2.35"},
		{"CEIL", "None", "Number 2.1", "", "3"},
		{"FLOOR", "Number", "Number -2.1", "", "-3"},
		{"ABS", "None", "Number -2.6", "", "3"},
		{"NVL", "Number", "Integer ", "Number 2.6", "3"},
		{"NVL", "String", "String ", "Boolean Y", "Y"},
		{"COPY_FIELD", "String;conversion_mask=EEEE, MMMM d, yyyy G", sunday, "", "Sunday, January 3, 2021 AD"},
		{"COPY_FIELD", "Date;conversion_mask=ddMMyyyy", "String 31012024", "", "2024-01-31 00:00:00"},
		{"YEAR_OF_DATE", "None", sunday, "", "2021"},
		{"YEAR_OF_DATE_ISO8601", "None", sunday, "", "2020"},
		{"WEEK_OF_YEAR", "None", sunday, "", "2"},
		{"WEEK_OF_YEAR_ISO8601", "None", sunday, "", "53"},
		{"DAY_OF_WEEK", "None", sunday, "", "1"},
		{"DAY_OF_YEAR", "Number", tuesday, "", "12"},
		{"MONTH_OF_DATE", "String;conversion_mask=00", sunday, "", "01"},
		{"MINUTE_OF_HOUR", "None", sunday, "", "20"},
		{"ADD_DAYS", "None", sunday, "Number 1.5", "2021-01-05 10:20:30"},
		{"ADD_MONTHS", "String;conversion_mask=yyyyMMdd", sunday, "Integer -1", "20201203"},
		{"ADD_TIME_TO_DATE", "None", sunday, "String 01:02:03", "2021-01-03 11:22:33"},
		{"REMOVE_TIME_FROM_DATE", "None", sunday, "", "2021-01-03 00:00:00"},
		{"DATE_DIFF", "None", sunday, tuesday, "-8"},
		{"DATE_DIFF_MSEC", "None", tuesday, "Date 2021/01/12 08:59:59.000", "1500"},
		{"DATE_WORKING_DIFF", "None", tuesday, sunday, "6"},
		{"DATE_WORKING_DIFF", "None", sunday, tuesday, "-6"},
		{"INIT_CAP", "None", "String new_YORK city", "", "New_york City"},
		{"GET_ONLY_DIGITS", "Integer", "String a0b12", "", "12"},
		{"STRING_LEN", "None", "String ", "", "0"},
		{"LEVENSHTEIN_DISTANCE", "None", "String kitten", "String sitting", "3"},
		{"USE_CDATA", "None", "String a", "", "<![CDATA[a]]>"},
	} {
		t.Run(strings.Join(c[:3], " "), func(t *testing.T) {
			kindA, a, _ := strings.Cut(c[2], " ")
			kindB, b, _ := strings.Cut(c[3], " ")
			line := xmlOf("calculation", "field_name=r;field_a=a;field_b=b;field_c="+map[bool]string{true: "b"}[c[0] == "ADD3" || c[0] == "COMBINATION_1"]+
				";calc_type="+c[0]+";value_type="+c[1])
			expectFlow(t, typedRows("a "+kindA+"|b "+kindB, a+"|"+b),
				step("it", "Calculator", line)+step("out", "SelectValues", fieldsOf("name=r"))+hops("in", "it", "out"), "r", c[4])
		})
	}
}

func TestCalculatorRemovesTemporaryFieldsAndNumbersRepeats(t *testing.T) {
	expectBothWays(t, typedRows("a Integer|b String", "5|kept"), "Calculator", xmlOf("calculation",
		"field_name=two;calc_type=CONSTANT;field_a=2;value_type=Integer;remove=Y", "field_name=b;calc_type=CONSTANT;field_a=x;remove=Y",
		"field_name=a;calc_type=MULTIPLY;field_a=a;field_b=two;value_type=Integer"), "a | b | a_1", "5 | kept | 10")
	refused(t, ktr(typedRows("a String"), step("it", "Calculator", xmlOf("calculation", "field_name=r;calc_type=METAPHONE;field_a=a")), hops("in", "it")), "METAPHONE")
}

func TestCalculatorTakesAColumnAsKettleTypesIt(t *testing.T) {
	onEachDatabase(t, "create table t (i numeric(9), n numeric(9,2), big numeric(20,2), s varchar(9)); insert into t values (7, 2.5, 2.5, '7')", func(_ *testing.T, d database) {
		lines := xmlOf("calculation", "field_name=whole;calc_type=DIVIDE;field_a=i;field_b=n", "field_name=joined;calc_type=ADD;field_a=s;field_b=i;value_type=String",
			"field_name=rounded;calc_type=COPY_FIELD;field_a=n;value_type=Integer", "field_name=cut;calc_type=COPY_FIELD;field_a=big;value_type=Integer")
		d.gives(ktr(step("in", "TableInput", xmlOf("", "connection=dw;sql=select * from t")), step("it", "Calculator", lines),
			step("out", "SelectValues", fieldsOf("name=whole", "name=joined", "name=rounded", "name=cut")), hops("in", "it", "out")),
			"whole | joined | rounded | cut", "2 | 77 | 3 | 2")
	})
}
