package mask

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func mustLocale(t interface{ Fatalf(string, ...any) }, tag string) *Locale {
	l, err := FindLocale(tag)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return l
}

func figuresOf(t time.Time) *Time {
	return &Time{Year: t.Year(), Month: int(t.Month()), Day: t.Day(), Hour: t.Hour(), Minute: t.Minute(), HasClock: true}
}

// The results are those of Java 17.
func TestDatesInLocales(t *testing.T) {
	for _, c := range []struct{ locale, mask, day, want string }{
		{"", "YYYY-ww W F u", "2021-01-03", "2021-02 2 1 7"},
		{"de", "YYYY-ww W F u", "2021-01-03", "2020-53 0 1 7"},
		{"en_GB", "YYYY-ww", "2024-12-30", "2025-01"},
		{"nl_nl", "EEEE d MMMM", "2024-03-01", "vrijdag 1 maart"},
		{"de-AT", "MMMM", "2024-01-01", "Jänner"},
		{"ru", "d MMMM", "2024-01-01", "1 января"},
		{"ru", "MMMM", "2024-01-01", "январь"},
		{"pl_PL.UTF-8", "LLLL yyyy", "2024-01-01", "styczeń 2024"},
		{"in_ID", "MMMM", "2024-05-01", "Mei"},
		{"ja", "yyyy年MMMd日(E)", "2024-05-01", "2024年5月1日(水)"},
	} {
		mask, err := mustLocale(t, c.locale).DateWriter(c.mask)
		day, _ := time.Parse(time.DateOnly, c.day)
		if err != nil {
			t.Fatal(err)
		}
		if got := string(mask.Append(nil, figuresOf(day), "")); got != c.want {
			t.Errorf("%s by %s in %s: got %q, want %q", c.day, c.mask, c.locale, got, c.want)
		}
	}
}

func TestNamesAreReadAsPeopleWriteThem(t *testing.T) {
	for _, c := range []struct{ locale, mask, text, want string }{
		{"de", "d. MMM yyyy", "3. Sep 2024", "2024-09-03"},
		{"de", "d MMM. yyyy", "3 Okt. 2024", "2024-10-03"},
		{"fr", "d MMM yyyy", "3 FÉVR 2024", "2024-02-03"},
		{"fr", "d MMM yyyy", "3 jui 2024", "refused"},
		{"tr", "d MMMM yyyy", "3 NİSAN 2024", "2024-04-03"},
		{"cs", "MMMM yyyy", "červenec 2024", "2024-07-01"},
		{"fi", "d MMM yyyy", "3 Jan 2024", "refused"},
		{"en", "MMM d, yyyy", "Sept. 3, 2024", "2024-09-03"},
		{"de", "YYYY-'W'ww", "2020-W53", "2020-12-28"},
		{"de", "YYYY-'W'ww", "2021-W53", "refused"},
		{"", "HH:mm", "09:30", "1970-01-01"},
	} {
		mask, err := mustLocale(t, c.locale).DateReader(c.mask)
		if err != nil {
			t.Fatal(err)
		}
		got := "refused"
		if read, err := mask.Read([]byte(c.text)); err == nil {
			got = read.In(time.UTC).Format(time.DateOnly)
		}
		if got != c.want {
			t.Errorf("%s by %s in %s: got %s, want %s", c.text, c.mask, c.locale, got, c.want)
		}
	}
}

func TestEveryLocaleReadsWhatItWrites(t *testing.T) {
	tags := append(Languages(), "de-CH", "en-CA", "en-IN", "es-PE", "pt-PT", "zh-TW", "fr-CA")
	rapid.Check(t, func(r *rapid.T) {
		l := mustLocale(r, rapid.SampledFrom(tags).Draw(r, "locale"))
		at := figuresOf(time.Unix(60*rapid.Int64Range(-1e8, 1e8).Draw(r, "minutes"), 0).UTC())
		date, err := l.DateReader(rapid.SampledFrom([]string{"EEEE, d MMMM yyyy G h:mm a", "E dd-MMM-yyyy HH:mm", "LLL d yyyy kkmm", "YYYY-ww-u H:m"}).Draw(r, "mask"))
		if err != nil {
			r.Fatal(err)
		}
		text := date.Append(nil, at, "")
		if read, err := date.Read(text); err != nil || read != *at {
			r.Fatalf("%s reads as %+v, %v; want %+v", text, read, err, at)
		}

		number, err := l.Number(rapid.SampledFrom([]string{"#,##0.00", "#,##,##0.0#;(#)", " #,####.00%", "00,000.00 €", "##0.###########E0"}).Draw(r, "mask"))
		if err != nil {
			r.Fatal(err)
		}
		cents := rapid.IntRange(-1e11, 1e11).Draw(r, "cents")
		var d Decimal
		d.Read(fmt.Appendf(nil, "%de-2", cents), '.')
		text = number.Append(nil, &d)
		err = number.Read(&d, []byte(strings.TrimSpace(string(text))))
		plain, _ := mustLocale(r, "").Number("0")
		if d.Scale -= 2; err != nil || string(plain.Append(nil, &d)) != fmt.Sprint(cents) {
			r.Fatalf("%s does not read as %d cents: %v", text, cents, err)
		}
	})
}

func FuzzMask(f *testing.F) {
	for _, seed := range [][3]string{{"de", "E, d. MMM yy h:mm:ss.S a z", "Mo., 1. Jan. 24 1:02:03.4 PM UTC"}, {"fr", "#,####.0#E0%;(#)", "(1,5)"}, {"en", "YYYYww", "202401"}} {
		f.Add(seed[0], seed[1], seed[2])
	}
	f.Fuzz(func(t *testing.T, tag, pattern, text string) {
		l, _ := FindLocale(tag)
		if date, err := l.DateReader(pattern); err == nil {
			if read, err := date.Read([]byte(text)); err == nil && (!read.Exists() || len(date.Append(nil, &read, "UTC")) == 0) {
				t.Errorf("%q by %q gave %+v", text, pattern, read)
			}
		}
		var d Decimal
		if number, err := l.Number(pattern); err == nil && number.Read(&d, []byte(text)) == nil && !d.Exponent && len(number.Append(nil, &d)) == 0 {
			t.Errorf("%q by %q is written as nothing", text, pattern)
		}
	})
}
