package expr

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/mask"
)

var dateFunctions = []function{
	{"current_date", "", "the day on which the run began; needs no brackets", "current_date > date '2024-01-31'", "true", now(dateType)},
	{"current_timestamp now", "", "the moment at which the run began", "now() = current_timestamp", "true", now(instantType)},
	{"clock_timestamp", "", "the moment at which the row is reached", "clock_timestamp() > date '2024-01-31'", "true", volatile(instantType, func(dst []byte) []byte {
		return loader.AppendTime(dst, time.Now().Truncate(time.Microsecond), loader.Instant)
	})},
	{"extract date_part", "part, time", "year, quarter, month, day, hour, minute, second, week and isoyear (ISO), doy, dow (Sunday is 0), isodow (Sunday is 7) or epoch (whole seconds since 1970); also `extract(year from time)`",
		"extract(week from date '2021-01-03')", "53", func(b *binder, s *syntax, args []*node) (*node, error) {
			return b.extract(s, strings.ToLower(string(args[0].value)), args[1:])
		}},
	{"year quarter month day hour minute second", "time", "that part, as extract gives it", "month(date '2024-01-31')", "1", func(b *binder, s *syntax, args []*node) (*node, error) {
		return b.extract(s, s.text, args)
	}},
	{"date_trunc", "unit, time", "the start of the year, quarter, month, week (Monday), day, hour, minute or second", "date_trunc('quarter', date '2024-05-17')", "2024-04-01", (*binder).dateTrunc},
	{"date_add", "unit, count, time", "so many units later; also `time + interval '1' month`", "date_add('month', 1, date '2024-01-31')", "2024-02-29", (*binder).dateAdd},
	{"date_diff", "unit, from, to", "the whole units that have passed", "date_diff('year', date '2000-06-01', date '2024-05-31')", "23", (*binder).dateDiff},
	{"last_day", "time", "the last day of the month", "last_day(date '2024-02-10')", "2024-02-29", plain(dateType, func(dst []byte, args [][]byte) ([]byte, error) {
		t, err := readTime(args[0])
		return loader.AppendTime(dst, t.AddDate(0, 1, -t.Day()), loader.Date), err
	}, dateType)},
	{"make_date", "year, month, day", "that date", "make_date(2024, 2, 29)", "2024-02-29", plain(dateType, makeDate, integerType)},
	{"timezone", "zone, time", "a timestamptz as that zone's clocks show it; any other time, taken to be on those clocks, as a timestamptz",
		"timezone('UTC', timestamptz '2024-01-31 09:30+01')", "2024-01-31 08:30:00", (*binder).timezone},
}

func now(typ loader.Type) binding {
	return func(b *binder, call *syntax, _ []*node) (*node, error) {
		return newConstant(call.at, typ, loader.AppendTime(nil, b.env.Now.In(b.env.Zone).Truncate(time.Microsecond), typ.Kind)), nil
	}
}

var dateParts = map[string]func(time.Time) int{
	"year": time.Time.Year, "day": time.Time.Day, "doy": time.Time.YearDay,
	"hour": time.Time.Hour, "minute": time.Time.Minute, "second": time.Time.Second,
	"quarter": func(t time.Time) int { return (int(t.Month()) + 2) / 3 },
	"month":   func(t time.Time) int { return int(t.Month()) },
	"dow":     func(t time.Time) int { return int(t.Weekday()) },
	"isodow":  func(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 },
	"week":    func(t time.Time) int { _, week := t.ISOWeek(); return week },
	"epoch":   func(t time.Time) int { return int(t.Unix()) },
	"isoyear": func(t time.Time) int { year, _ := t.ISOWeek(); return year },
}

func (b *binder) extract(s *syntax, name string, args []*node) (*node, error) {
	part, known := dateParts[name]
	if !known {
		return nil, b.invalidf(s.at, "a date has no part %s", loader.Show(name)).Hintf("%s", loader.Suggest(name, slices.Sorted(maps.Keys(dateParts))))
	}
	typ := dateType
	if u, isUnit := units[name]; isUnit && u.withinDay() {
		typ = withScale(timestampType, args)
	} else if name == "epoch" {
		typ = withScale(instantType, args)
	}
	return b.rowwise(s, args, []loader.Type{typ}, integerType, func(dst []byte, args [][]byte) ([]byte, error) {
		t, err := readTime(args[0])
		return appendInt(dst, part(t)), err
	})
}

func makeDate(dst []byte, args [][]byte) ([]byte, error) {
	year, month, day := readInt(args[0]), readInt(args[1]), readInt(args[2])
	if !mask.DayExists(year, month, day) {
		return nil, loader.Errorf("the calendar has no day %s in month %s of year %s", args[2], args[1], args[0])
	}
	return loader.AppendTime(dst, time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC), loader.Date), nil
}

func (b *binder) timezone(_ *syntax, args []*node) (*node, error) {
	zone, err := time.LoadLocation(string(args[0].value))
	if err != nil || len(args[0].value) == 0 {
		return nil, b.invalidf(args[0].at, "the zone must be text such as 'Europe/Oslo' or 'UTC'")
	}
	there, to := *b, instantType
	if there.env.Zone = zone; args[1].claimedKind() == loader.Instant {
		to = timestampType
	}
	return there.force(args[1], withScale(to, args[1:]))
}
