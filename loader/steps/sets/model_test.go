package sets_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steptest"
)

// number is exact, since the made-up decimals are halves. NULL is highest.
func number(text string) float64 {
	if text == null {
		return math.Inf(1)
	}
	f, _ := strconv.ParseFloat(text, 64)
	return f
}

func TestSortAgainstModel(t *testing.T) {
	eachTrial(t, 24, 3000, func(tr trial) {
		text := func(r row) string { return strings.ReplaceAll(strings.ToLower(r.s), "null", "") }
		byText := func(a, b row) int { return cmp.Compare(text(a), text(b)) }
		byNumber := func(a, b row) int { return cmp.Compare(number(a.k), number(b.k)) }
		orders := []struct {
			by      string
			compare func(a, b row) int
		}{
			{"k", byNumber},
			{"k desc, lower(s) nulls first", func(a, b row) int { return cmp.Or(byNumber(b, a), byText(a, b)) }},
			{"lower(s) desc nulls last, k asc", func(a, b row) int { return cmp.Or(byText(b, a), byNumber(a, b)) }},
		}
		for _, order := range orders {
			var want lines
			for _, r := range slices.SortedStableFunc(slices.Values(tr.a), order.compare) {
				want.add(r.place(), r)
			}
			expect(tr.T, tr.bench.MustRun(tr, pipeline("a:", "sort: {by: ["+order.by+"]}")), "collect", want)
		}
	})
}

// groupsOf parts rows by k, and gives each row's group.
func groupsOf(rows []row, adjacent bool) (groups [][]row, of []int) {
	known := map[float64]int{}
	for i, r := range rows {
		group, found := known[number(r.k)]
		if !found || adjacent && group != of[i-1] {
			group, known[number(r.k)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[group], of = append(groups[group], r), append(of, group)
	}
	return groups, of
}

// sumOf has as many decimals as the longest value.
func sumOf(rows []row) string {
	total, decimals := 0.0, -1
	for _, r := range rows {
		if _, fraction, _ := strings.Cut(r.v, "."); r.v != null {
			total, decimals = total+number(r.v), max(decimals, len(fraction))
		}
	}
	if decimals < 0 {
		return null
	}
	return strconv.FormatFloat(total, 'f', decimals, 64)
}

func TestGroupAgainstModel(t *testing.T) {
	eachTrial(t, 24, 2000, func(tr trial) {
		for _, adjacent := range []bool{false, true} {
			groups, _ := groupsOf(tr.a, adjacent)
			var want lines
			for _, group := range groups {
				var texts []string
				different, lowest := map[float64]bool{}, null
				for _, r := range group {
					if r.s != null {
						texts = append(texts, r.s)
					}
					if r.v != null {
						different[number(r.v)] = true
					}
					if number(r.v) < number(lowest) {
						lowest = r.v
					}
				}
				if texts == nil {
					texts = []string{null}
				}
				want.add(group[0].place(), group[0].k, len(group), sumOf(group), len(different), lowest, slices.Max(texts),
					texts[0], texts[len(texts)-1], group[len(group)-1].s, strings.Join(texts, "+"))
			}
			expect(tr.T, tr.bench.MustRun(tr, pipeline("a:", fmt.Sprintf(`group: {key: k, adjacent: %v, fields: {a: count(*), b: sum(v), c: count(distinct v),
      d: min(v), e: max(s), f: first(s), g: last(s), h: last_value(s), i: "string_agg(s, '+')"}}`, adjacent))), "collect", want)
		}
	})
}

func TestKeptRowsAgainstModel(t *testing.T) {
	eachTrial(t, 24, 600, func(tr trial) {
		for _, adjacent := range []bool{false, true} {
			groups, of := groupsOf(tr.a, adjacent)
			var want, firsts, counted, repeats lines
			for i, r := range tr.a {
				group := groups[of[i]]
				at := slices.Index(group, r)
				shifted := func(by int) string {
					if at+by < 0 || at+by >= len(group) {
						return null
					}
					return group[at+by].s
				}
				want.add(r.place(), r, shifted(-1), at+1, sumOf(group), shifted(2), sumOf(group[:at+1]))
				if at == 0 {
					firsts.add(r.place(), r)
					counted.add(r.place(), r, len(group))
				} else {
					repeats.add(r.place(), r)
				}
			}
			report := tr.bench.MustRun(tr, fmt.Sprintf(`steps:
  - a:
  - group: {key: k, adjacent: %[1]v, keep_rows: true, fields: {a: lag(s), b: row_number(), c: sum(v), d: "lead(s, 2)", e: running sum(v)}}
  - collect:
  - {from: a, unique: {key: k, adjacent: %[1]v}}
  - {name: firsts, collect: }
  - {name: repeats, from: unique.repeats, collect: }
  - {from: a, unique: {key: k, adjacent: %[1]v, count: copies}}
  - {name: counted, collect: }`, adjacent))
			for step, want := range map[string]lines{"collect": want, "firsts": firsts, "repeats": repeats, "counted": counted} {
				expect(tr.T, report, step, want)
			}
		}
	})
}

func TestPivotAgainstModel(t *testing.T) {
	eachTrial(t, 16, 2000, func(tr trial) {
		adjacent := tr.IntN(3) == 0
		groups, _ := groupsOf(tr.a, adjacent)
		var want lines
		for _, group := range groups {
			cell := func(label string) string {
				return sumOf(slices.DeleteFunc(slices.Clone(group), func(r row) bool { return r.s != label }))
			}
			want.add(group[0].place(), group[0].k, cell("b"), cell("A"), cell(null))
		}
		step := fmt.Sprintf("pivot: {key: k, adjacent: %v, label: s, value: sum(v), fields: {x: b, y: A, z: ''}}", adjacent)
		expect(tr.T, tr.bench.MustRun(tr, pipeline("a:", step)), "collect", want)
	})
}

func matchesOf(r row, others []row, matchNulls bool) (found []row) {
	key := number(r.k)
	for _, other := range others {
		if number(other.k) == key && (matchNulls || r.k != null) {
			found = append(found, other)
		}
	}
	return found
}

func TestJoinAgainstModel(t *testing.T) {
	eachTrial(t, 64, 250, func(tr trial) {
		kind, matchNulls, where := []string{"inner", "left", "right", "full"}[tr.IntN(4)], tr.IntN(2) == 0, []string{"", "where: v < v_1"}[tr.IntN(2)]
		var want lines
		matched := map[row]bool{}
		for _, a := range tr.a {
			before := len(want)
			for _, b := range matchesOf(a, tr.b, matchNulls) {
				if where == "" || b.v != null && number(a.v) < number(b.v) {
					want.add(a.place(), a, b.n, b.s, b.v)
					matched[b] = true
				}
			}
			if len(want) == before && (kind == "left" || kind == "full") {
				want.add(a.place(), a, null, null, null)
			}
		}
		for _, b := range tr.b {
			if !matched[b] && (kind == "right" || kind == "full") {
				want.add(b.place(), null, b.k, null, null, b.n, b.s, b.v)
			}
		}
		step := fmt.Sprintf("{from: [a, b], join: {key: k, type: %s, match_nulls: %v, %s}}", kind, matchNulls, where)
		expect(tr.T, tr.bench.MustRun(tr, pipeline("a:", "b:", step)), "collect", want)
	})
}

func TestLookupAgainstModel(t *testing.T) {
	eachTrial(t, 24, 500, func(tr trial) {
		for _, many := range []string{"first", "last", "error"} {
			var want lines
			var refused []loader.Place
			for _, a := range tr.a {
				found := matchesOf(a, tr.b, false)
				switch {
				case found == nil:
					want.add(a.place(), a, "none")
				case many == "last":
					want.add(a.place(), a, found[len(found)-1].s)
				case many == "first" || !slices.ContainsFunc(found, func(b row) bool { return b.s != found[0].s }):
					want.add(a.place(), a, found[0].s)
				default:
					refused = append(refused, a.place())
				}
			}
			step := fmt.Sprintf("{from: [a, b], lookup: {key: k, fields: {t: s}, defaults: {t: none}, on_many: %s, on_error: reject, max_errors: 100%%}}", many)
			report := tr.bench.MustRun(tr, pipeline("a:", "b:", step)+"  - {name: refused, from: lookup.error, collect: }")
			expect(tr.T, report, "collect", want)
			if got := steptest.Collected(report, "refused").Places; !slices.Equal(got, refused) {
				tr.Fatalf("refused %v, want %v", got, refused)
			}
		}
	})
}
