package mask_test

import (
	"testing"

	"github.com/ladle-etl/ladle/loader/mask"
)

func TestCellFormat(t *testing.T) {
	for pattern, want := range map[string]string{
		"#,##0.00": "#,##0.00", "###,###.00": "#,###.00", "#.##0,0#": "#,##0.0#", "00000": "00000", "#": "#", "0.0%": "0.0%",
		"$#,##0;($#,##0)": "$#,##0;($#,##0)", "0.00E00": "0.00E+00", "0' kg'": `0 \k\g`, "0'%'": `0\%`,
		"dd/MM/yy": `dd\/mm\/yy`, "yyyy-MM-dd'T'HH:mm:ss.SSS": `yyyy-mm-dd\Thh:mm:ss.000`, "EEE d MMMM y h:mm a": "ddd d mmmm yyyy h:mm AM/PM",
		"yyyy-DDD": "", "HH:mm XXX": "", "0‰": "",
	} {
		if got, err := mask.CellFormat(pattern); got != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %q, %v; want %q", pattern, got, err, want)
		}
	}
}
