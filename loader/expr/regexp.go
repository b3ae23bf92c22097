package expr

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"github.com/ladle-etl/ladle/loader"
)

const matchTimeLimit = 2 * time.Second

var errMatchTooHard = loader.Errorf("the regular expression has too many ways to try on this value").
	Hintf("Write it without a repeat inside a repeat, or without look-around and back-references.")

// pattern is a regular expression. Go's own engine takes time in proportion to the text. Only
// what it cannot do, such as look-around and back-references, goes to one that backtracks.
type pattern struct {
	linear       *regexp.Regexp
	backtracking *regexp2.Regexp
	groups       int
}

func compilePattern(written, flags string) (*pattern, error) {
	text, err := fromJava(written)
	if err == nil && flags != "" {
		text = "(?" + flags + ")" + text
	}
	var p pattern
	if err == nil {
		if p.linear, err = regexp.Compile(text); err == nil {
			p.groups = p.linear.NumSubexp()
			return &p, nil
		}
		p.backtracking, err = regexp2.Compile(text, regexp2.RE2, regexp2.OptionMaintainCaptureOrder())
	}
	if err != nil {
		reason, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "error parsing regexp: "), " in `")
		return nil, loader.Invalidf("%s is not a regular expression: %s", loader.Show(written), loader.Show(reason))
	}
	p.backtracking.MatchTimeout, p.groups = matchTimeLimit, len(p.backtracking.GetGroupNumbers())-1
	return &p, nil
}

// javaClasses are the sets of characters that only Java spells so.
var javaClasses = [...][2]string{
	{`\p{Alpha}`, "[:alpha:]"}, {`\p{Digit}`, "[:digit:]"}, {`\p{Alnum}`, "[:alnum:]"}, {`\p{Upper}`, "[:upper:]"},
	{`\p{Lower}`, "[:lower:]"}, {`\p{Punct}`, "[:punct:]"}, {`\p{Space}`, "[:space:]"}, {`\p{Blank}`, "[:blank:]"},
	{`\p{Cntrl}`, "[:cntrl:]"}, {`\p{Print}`, "[:print:]"}, {`\p{Graph}`, "[:graph:]"}, {`\p{XDigit}`, "[:xdigit:]"},
	{`\p{InCombiningDiacriticalMarks}`, "\u0300-\u036f"}, {`\h`, `\t\p{Zs}`},
}

// fromJava respells what the engines lack, and refuses what they would take for something else.
func fromJava(text string) (string, error) {
	var out strings.Builder
	for inSet := false; text != ""; {
		piece, size := "", 1
		class := slices.IndexFunc(javaClasses[:], func(names [2]string) bool { return strings.HasPrefix(text, names[0]) })
		switch {
		case class >= 0 && inSet:
			piece, size = javaClasses[class][1], len(javaClasses[class][0])
		case class >= 0:
			piece, size = "["+javaClasses[class][1]+"]", len(javaClasses[class][0])
		case strings.HasPrefix(text, `\R`):
			piece, size = `(?:\r\n|[\n-\r\x{85}\x{2028}\x{2029}])`, len(`\R`)
		case strings.HasPrefix(text, `\Q`):
			quoted, rest, _ := strings.Cut(text[len(`\Q`):], `\E`)
			piece, size = regexp.QuoteMeta(quoted), len(text)-len(rest)
		case inSet && strings.HasPrefix(text, "&&["):
			return "", errors.New("a set cannot have &&; write (?![...]) before it")
		case inSet && strings.HasPrefix(text, "[:") && strings.Contains(text, ":]"):
			size = strings.Index(text, ":]") + len(":]")
			piece = text[:size]
		case text[0] == '\\':
			size = min(2, len(text))
			piece = text[:size]
		default:
			piece, inSet = text[:1], text[0] == '[' || inSet && text[0] != ']'
		}
		out.WriteString(piece)
		text = text[size:]
	}
	return out.String(), nil
}

func (p *pattern) matches(text []byte) (bool, error) {
	if p.linear != nil {
		return p.linear.Match(text), nil
	}
	found, err := p.find(text, 1)
	return len(found) > 0, err
}

// find gives the bounds of each group of each match, or -1 for one that took no part. A limit of -1 is none.
func (p *pattern) find(text []byte, limit int) (found [][]int, err error) {
	if p.linear != nil {
		return p.linear.FindAllSubmatchIndex(text, limit), nil
	}
	characters, offsets := make([]rune, 0, len(text)), make([]int, 0, len(text)+1)
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		characters, offsets, at = append(characters, r), append(offsets, at), at+size
	}
	offsets = append(offsets, len(text))
	deadline := time.Now().Add(matchTimeLimit) // the engine's own limit is for each match
	late := false
	err = p.backtracking.FindRunesMatches(characters, -1, func(match regexp2.MatchView) bool {
		bounds := slices.Repeat([]int{-1}, 2*(p.groups+1))
		for group := range p.groups + 1 {
			if start, length, ok := match.GroupRange(group); ok {
				bounds[2*group], bounds[2*group+1] = offsets[start], offsets[start+length]
			}
		}
		found, late = append(found, bounds), time.Now().After(deadline)
		return len(found) != limit && !late
	})
	if err != nil || late {
		return nil, errMatchTooHard
	}
	return found, nil
}
