package kettle

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var (
	patternPiece = regexp.MustCompile(`(?s)\\[pP]\{\w+\}|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.`)
	asciiInSet   = regexp.MustCompile(`\\[pP]\{\w+\}|\\.|[a-z]-[a-z]|[A-Z]-[A-Z]|[A-Za-z]`)
)

func hasOtherCase(r rune) bool { return unicode.SimpleFold(r) != r }

// foldingOnlyASCII makes a pattern that ignores case tell é from É, as Java's does.
func foldingOnlyASCII(pattern string) string {
	return patternPiece.ReplaceAllStringFunc(pattern, func(piece string) string {
		if !strings.ContainsFunc(piece, func(r rune) bool { return r > unicode.MaxASCII && hasOtherCase(r) }) {
			return piece
		}
		return "(?-i:" + asciiInSet.ReplaceAllStringFunc(piece, func(letters string) string {
			if letters[0] == '\\' {
				return letters
			}
			return strings.ToLower(letters) + strings.ToUpper(letters)
		}) + ")"
	})
}

// Java's \b counts all letters as parts of words.
const wordEdge = `(?:(?<=[\p{L}\p{N}_])(?![\p{L}\p{N}_])|(?<![\p{L}\p{N}_])(?=[\p{L}\p{N}_]))`

var (
	replacementPiece = regexp.MustCompile(`(?s)\\.|\$\d`)
	unicodeClass     = regexp.MustCompile(`\\[wWdDsS]|\\p\{(Alpha|Lower|Upper|Alnum|Digit|Punct|Space)`)
)

func replaceInString(c *computation) {
	const deepest = 50
	depth := 0
	for _, e := range c.all("fields/field") {
		source, name := e.text("in_stream_name"), e.text("out_stream_name")
		field, last := c.fields.stringField(source), len(c.formulas)-1
		// Lines that follow one another on one field become one expression.
		if depth++; name == "" && last >= 0 && !c.adds && c.formulas[last].Key == literally(source) && e.text("replace_field_by_string") == "" && depth%deepest > 0 {
			field.sql, c.formulas = c.formulas[last].Value, c.formulas[:last]
		}
		field.sql = replaced(c.step, e, field.sql)
		c.assign(name, source, field)
	}
}

func replaced(s *step, e *element, x string) string {
	search, isRegex, wholeWord := e.text("replace_string"), e.flag("use_regex"), e.flag("whole_word")
	anyCase, allLetters := !e.flag("case_sensitive"), e.flag("is_unicode")
	varies := strings.Contains(withVariables(search), "${")
	if allLetters && isRegex && unicodeClass.MatchString(search) {
		s.unsupportedf(`%s: classes such as \w are not supported with the option for Unicode`, s.kind)
	}
	if !isRegex && !varies {
		anyCase = anyCase && strings.ContainsFunc(search, func(r rune) bool { return hasOtherCase(r) && (allLetters || r <= unicode.MaxASCII) })
	}
	with, field := e.text("replace_by_string"), e.text("replace_field_by_string")
	if e.flag("set_empty_string") {
		with, field = "", ""
	}
	if !isRegex && !wholeWord && !anyCase && field == "" && search != "" && !replacementPiece.MatchString(with) {
		return sqlCall("replace", x, sqlSetting(search), textOrEmpty(with))
	}
	pattern := search
	if !isRegex {
		pattern = `\Q` + search + `\E`
		if !varies {
			pattern = regexp.QuoteMeta(withVariables(search))
		}
	}
	if anyCase && !allLetters && !varies {
		pattern = foldingOnlyASCII(pattern)
	}
	if wholeWord {
		pattern = wordEdge + pattern + wordEdge
	}
	if anyCase {
		pattern = "(?i)" + pattern
	}
	if field == "" {
		return sqlCall("regexp_replace", x, textOrEmpty(pattern), textOrEmpty(nativeReplacement(with)))
	}
	replacement := s.fields.operand(field).as("String")
	return "case when " + replacement + " is not null then " + sqlCall("regexp_replace", x, textOrEmpty(pattern), sqlCall("replace", replacement, `'\'`, `'\\'`)) +
		" when not " + sqlCall("regexp_like", x, sqlSetting(wholeMatch(pattern))) + " then " + x + " end"
}

func textOrEmpty(setting string) string {
	if setting == "" {
		return "''"
	}
	return sqlSetting(setting)
}

// nativeReplacement respells Java's $1 and escapes.
func nativeReplacement(text string) string {
	return replacementPiece.ReplaceAllStringFunc(text, func(piece string) string {
		switch {
		case piece[0] == '$':
			return `\` + piece[1:]
		case piece == `\\`:
			return piece
		}
		return piece[1:]
	})
}

// regexPattern gives the step's pattern, which must match all of the text.
func regexPattern(s *step) string {
	script, flags := s.text("script"), ""
	for _, flag := range [][2]string{{"caseinsensitive", "i"}, {"multiline", "m"}, {"dotall", "s"}, {"comment", "x"}} {
		if s.flag(flag[0]) {
			flags += flag[1]
		}
	}
	s.ignore("unix") // a line ends at \n here in any case
	if !s.flag("unicode") && s.flag("caseinsensitive") {
		script = foldingOnlyASCII(script)
	}
	if s.flag("comment") {
		script += "\n"
	}
	if script = wholeMatch(script); flags != "" {
		script = "(?" + flags + ")" + script
	}
	if s.flag("usevar") {
		return sqlSetting(script)
	}
	return sqlText(script)
}

func evaluateRegex(c *computation) {
	type output struct {
		name  string
		value operand
	}
	var outputs []output
	source, pattern, replaces := c.text("matcher"), regexPattern(c.step), c.flag("replacefields")
	x := c.fields.operand(source).as("String")
	if name := c.text("resultfieldname"); name != "" {
		outputs = append(outputs, output{name, ofKind("Boolean", sqlCall("regexp_like", x, pattern)+" is true")})
	}
	c.ignore("fields")
	for i, e := range c.all("fields/field") {
		f := declarePiece(e)
		if !c.flag("allowcapturegroups") || f.name == "" {
			continue
		}
		group := sqlCall("regexp_extract", x, pattern, strconv.Itoa(i+1))
		if _, known := c.fields.get(f.name); replaces && (known || strings.EqualFold(f.name, source)) {
			group = sqlCall("coalesce", group, c.fields.operand(f.name).as("String"))
		}
		outputs = append(outputs, output{f.name, f.fromPiece(group)})
	}
	c.ignore("allowcapturegroups")
	// The text itself is replaced last, as the other groups still need it.
	if i := slices.IndexFunc(outputs, func(o output) bool { return strings.EqualFold(o.name, source) }); i >= 0 && replaces {
		itself := outputs[i]
		outputs = append(slices.Delete(outputs, i, i+1), itself)
	}
	for _, o := range outputs {
		if replaces {
			c.replace(o.name, o.value)
		} else {
			c.add(o.name, o.value)
		}
	}
}
