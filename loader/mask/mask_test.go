package mask

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestDateMasks(t *testing.T) {
	for _, c := range []struct {
		mask, text, want string
		err              error
	}{
		{"dd/MM/yyyy", "1/2/2024", "2024-02-01 00:00:00", nil},
		{"MM/dd/yy", "01/02/49", "2049-01-02 00:00:00", nil},
		{"MM/dd/yy", "01/02/50", "1950-01-02 00:00:00", nil},
		{"MM/dd/yy", "01/02/2051", "2051-01-02 00:00:00", nil},
		{"yyyyMMddHHmmss", "20240229235958", "2024-02-29 23:59:58", nil},
		{"yyyy-DDD", "2024-366", "2024-12-31 00:00:00", nil},
		{"MMM yyyy", "SEPT 2024", "2024-09-01 00:00:00", nil},
		{"EEE, d MMMM yyyy h:mm a", "Wed, 31 January 2024 12:05\u202fAM", "2024-01-31 00:05:00", nil},
		{"yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "2024-01-31T09:30:00.25-03:30", "2024-01-31 09:30:00.25 -12600", nil},
		{"yyyy-MM-dd kk 'o''clock' z", "2024-01-31 24 o'clock UTC", "2024-01-31 00:00:00 0", nil},
		{"yyyy年M月d日", "2024年1月31日", "2024-01-31 00:00:00", nil},
		{"dd/MM/yyyy", "30/02/2024", "", ErrNoSuchTime},
		{"yyyy-DDD", "2023-366", "", ErrNoSuchTime},
		{"EEE dd/MM/yyyy", "Mon 31/01/2024", "", ErrNoSuchTime},
		{"dd/MM/yyyy hh:mm a", "31/01/2024 13:00 pm", "", ErrNoSuchTime},
		{"dd/MM/yyyy", "31/01/24", "", ErrMismatch},
		{"dd/MM/yyyy", "31/01/2024 09:00", "", ErrMismatch},
		{"yyyyMMdd", "2024111", "", ErrMismatch},
		{"dd/MM/yyyy z", "31/01/2024 CST", "", ErrMismatch},
	} {
		mask, err := CompileDate(c.mask)
		if err != nil {
			t.Fatalf("%s: %v", c.mask, err)
		}
		read, err := mask.Read([]byte(c.text))
		got := ""
		if err == nil {
			got = read.In(time.UTC).Format("2006-01-02 15:04:05.999")
		}
		if read.Zoned {
			got += fmt.Sprint(" ", read.Offset)
		}
		if got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s by %s: got %q, %v; want %q, %v", c.text, c.mask, got, err, c.want, c.err)
		}
	}
}

func TestNumberMasks(t *testing.T) {
	for _, c := range []struct{ mask, text, want string }{
		{"#,##0.00", "1,234.5", "12345e-1"},
		{"#,##0", "1,234", "1234e0"},
		{"#,###", "1,234", "1234e0"},
		{"#.##0", "1.234", "1234e0"},
		{"#.###", "1.234", "1234e-3"},
		{"0,000", "1,234", "1234e-3"},
		{"#.##0,00", "-1.234,50", "-123450e-2"},
		{"# ##0,00 €", "1\u00a0234,5\u00a0€", "12345e-1"},
		{"$#,##0.00", "-$12", "-12e0"},
		{"$#,##0.00;($#,##0.00)", "($1,200.00)", "-120000e-2"},
		{"0.00;0.00-", "5.25-", "-525e-2"},
		{"0.0%", "12.5%", "125e-3"},
		{"0.0'%'", "12.5%", "125e-1"},
		{"0.00E0", "1.25E3", "125e1"},
		{"#,##0.00", "12,5", ""},
		{"#.##0,00", "1.5", ""},
		{"$0", "12", ""},
		{"0", "--1", ""},
	} {
		mask, err := (*Locale)(nil).Number(c.mask)
		if err != nil || !IsNumber(c.mask) {
			t.Fatalf("%s is no number mask: %v", c.mask, err)
		}
		var d Decimal
		got := ""
		if mask.Read(&d, []byte(c.text)) == nil {
			if got = fmt.Sprintf("%se%d", d.Digits, -d.Scale); d.Negative {
				got = "-" + got
			}
		}
		if got != c.want {
			t.Errorf("%s by %s: got %q, want %q", c.text, c.mask, got, c.want)
		}
	}
}

func TestSlipsInMasksAreNamed(t *testing.T) {
	for mask, says := range map[string]string{
		"dd/mm/yyyy":       "months are MM",
		"yyyy-MM-DD":       "day of the month is dd",
		"YYYY-MM-dd":       "years are yyyy",
		"yyyy-MM-dd HH:MM": "minutes are mm",
		"yyyy-MM-dd hh:mm": "0 to 23 are HH",
		"yyyy HH:mm:SS":    "seconds are ss",
		"dd/MM":            "no year",
		"yyyy 'at":         "not closed",
		"#,##0.00.0":       "two decimal marks",
		"#x#":              "only #, 0 and marks",
	} {
		if err := Check(mask); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want %q", mask, err, says)
		}
	}
}
