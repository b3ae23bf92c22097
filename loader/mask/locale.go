package mask

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"
)

//go:embed locales.txt
var localeFacts string

// Regions whose weeks do not start on Monday, and those whose first week needs four days of the year.
const (
	sundayRegions = "AG AS AU BD BR BS BT BW BZ CA CN CO DM DO ET GT GU HK HN ID IL IN JM JP KE KH KR LA MH MM MO MT MX MZ " +
		"NI NP PA PE PH PK PR PT PY SA SG SV TH TT TW UM US VE VI WS YE ZA ZW"
	saturdayRegions = "AE AF BH DJ DZ EG IQ IR JO KW LY OM QA SD SY"
	fourDayRegions  = "AD AT AX BE BG CH CZ DE DK EE ES FI FJ FO FR GB GF GG GI GP GR HU IE IM IS IT JE LI LT LU MC MQ NL NO " +
		"PL PT RE RU SE SJ SK SM VA"
)

// formerCodes are the codes that Java's older files have for a language.
var formerCodes = [...][2]string{{"iw", "he"}, {"in", "id"}, {"no", "nb"}}

// Locale is how one language and region write dates and numbers. Nil stands for none
// having been named: English words, the weeks of the United States, and no say on the rest.
type Locale struct {
	Point    byte // the decimal mark
	language string
	group    string
	first    string // day, month or year; empty where the region decides and none was named

	months, monthsAlone, days names
	halves                    []string
	era                       string

	firstDay    time.Weekday
	minimalDays int // that the first week has in its year or month
}

// names are the months or the days, short and in full.
type names struct{ short, full []string }

func (n names) of(count int) []string {
	if count < 4 {
		return n.short
	}
	return n.full
}

// FindLocale gives the locale of a tag such as de, pt-BR or en_US, and nil for an empty tag.
func FindLocale(tag string) (*Locale, error) {
	if tag == "" {
		return nil, nil
	}
	language, region := splitTag(tag)
	_, section, found := strings.Cut(localeFacts, "\n["+language+"_")
	if !found || region != "" && len(region) != 2 {
		return nil, fmt.Errorf("there is no locale called %q; write one of %s, perhaps with a region, as in pt-BR", tag, strings.Join(Languages(), ", "))
	}
	main, section, _ := strings.Cut(section, "]\n")
	section, _, _ = strings.Cut(section, "\n\n")
	l := newLocale(language, factsFor(section, cmp.Or(region, main)))
	l.setWeeks(cmp.Or(region, main))
	if region == "" && language == "en" {
		l.first = ""
	}
	return l, nil
}

// Languages lists the languages that a locale may have.
func Languages() (codes []string) {
	for _, section := range strings.Split(localeFacts, "\n[")[1:] {
		codes = append(codes, section[:2])
	}
	return codes
}

func splitTag(tag string) (language, region string) {
	tag, _, _ = strings.Cut(strings.TrimSpace(tag), ".") // as in de_DE.UTF-8
	language, region, _ = strings.Cut(strings.ReplaceAll(strings.ToLower(tag), "-", "_"), "_")
	for _, codes := range formerCodes {
		if language == codes[0] {
			language = codes[1]
		}
	}
	return language, strings.ToUpper(region)
}

func factsFor(section, region string) map[string][]string {
	facts := map[string][]string{}
	spaces := strings.NewReplacer(`\u00a0`, "\u00a0", `\u202f`, "\u202f")
	for line := range strings.Lines(section) {
		if regions, rest, limited := strings.Cut(line, ": "); limited {
			if line = rest; !strings.Contains(regions, region) {
				continue
			}
		}
		key, values, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if facts[key] = nil; values != "" {
			facts[key] = strings.Split(spaces.Replace(values), "|")
		}
	}
	return facts
}

func newLocale(language string, facts map[string][]string) *Locale {
	alone := func(key, otherwise string) []string {
		if facts[key] == nil {
			return facts[otherwise]
		}
		return facts[key]
	}
	return &Locale{
		language: language, group: facts["marks"][0], Point: facts["marks"][1][0], first: facts["first"][0],
		months: names{facts["MMM"], facts["MMMM"]}, monthsAlone: names{alone("LLL", "MMM"), alone("LLLL", "MMMM")},
		days: names{facts["EEE"], facts["EEEE"]}, halves: facts["a"], era: facts["G"][0],
	}
}

func (l *Locale) setWeeks(region string) {
	in := func(regions string) bool { return slices.Contains(strings.Fields(regions), region) }
	l.firstDay, l.minimalDays = time.Monday, 1
	if in(sundayRegions) {
		l.firstDay = time.Sunday
	} else if in(saturdayRegions) {
		l.firstDay = time.Saturday
	}
	if in(fourDayRegions) {
		l.minimalDays = 4
	}
}

func (l *Locale) orEnglish() *Locale {
	if l == nil {
		l, _ = FindLocale("en")
	}
	return l
}

func (l *Locale) isEnglish() bool { return l == nil || l.language == "en" }

// DayFirst says whether 01/02/2024 is in February, if the locale tells.
func (l *Locale) DayFirst() (dayFirst, known bool) {
	if l == nil {
		return false, false
	}
	return l.first == "day", l.first == "day" || l.first == "month"
}
