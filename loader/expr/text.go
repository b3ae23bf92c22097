package expr

import (
	"bytes"
	"errors"
	"unicode"
	"unicode/utf8"

	"github.com/ladle-etl/ladle/loader"
)

var textFunctions = []function{
	{"length char_length", "text", "the number of characters", "length('café')", "4", plain(integerType, func(dst []byte, args [][]byte) ([]byte, error) {
		return appendInt(dst, utf8.RuneCount(args[0])), nil
	}, textType)},
	{"upper", "text", "in capitals", "upper('café')", "CAFÉ", plain(textType, changeCase(unicode.ToUpper), textType)},
	{"lower", "text", "in small letters", "lower('CAFÉ')", "café", plain(textType, changeCase(unicode.ToLower), textType)},
	{"initcap", "text [, joiners]", "each word with a capital; joiners are characters that do not end a word", "initcap('new YORK')", "New York", plain(textType, initcap, textType)},
	{"trim btrim", "text [, characters]", "without spaces, or those characters, at both ends; also `trim(leading '0' from text)`", "trim(' a ')", "a", trimming(bytes.Trim)},
	{"ltrim", "text [, characters]", "trimmed at the start", "ltrim('00731', '0')", "731", trimming(bytes.TrimLeft)},
	{"rtrim", "text [, characters]", "trimmed at the end", "rtrim('a..', '.')", "a", trimming(bytes.TrimRight)},
	{"substr substring", "text, start [, count]", "the characters from start, which counts from 1, or from the end if negative; also `substring(text from 2 for 3)`",
		"substr('ladle', 2, 3)", "adl", plain(textType, substring, textType, integerType)},
	{"left", "text, count", "the first characters; a negative count leaves off the last", "left('ladle', 2)", "la", plain(textType, func(dst []byte, args [][]byte) ([]byte, error) {
		return append(dst, args[0][:offset(args[0], readInt(args[1]))]...), nil
	}, textType, integerType)},
	{"right", "text, count", "the last characters; a negative count leaves off the first", "right('ladle', 2)", "le", plain(textType, right, textType, integerType)},
	{"lpad", "text, length [, filler]", "filled at the start, or cut, to that length", "lpad('731', 5, '0')", "00731", padding(true)},
	{"rpad", "text, length [, filler]", "filled at the end, or cut, to that length", "rpad('ab', 4, '.')", "ab..", padding(false)},
	{"strpos instr position", "text, part", "where part first starts, or 0; position is written `position(part in text)`", "strpos('ladle', 'd')", "3", plain(integerType, position, textType)},
	{"starts_with", "text, part", "whether text starts with part", "starts_with('ladle', 'la')", "true", plain(booleanType, func(dst []byte, args [][]byte) ([]byte, error) {
		return appendBoolean(dst, bytes.HasPrefix(args[0], args[1])), nil
	}, textType)},
	{"ends_with", "text, part", "whether text ends with part", "ends_with('ladle', 'le')", "true", plain(booleanType, func(dst []byte, args [][]byte) ([]byte, error) {
		return appendBoolean(dst, bytes.HasSuffix(args[0], args[1])), nil
	}, textType)},
	{"replace", "text, old, new", "with every old replaced", "replace('a-b-c', '-', '/')", "a/b/c", plain(textType, replace, textType)},
	{"translate", "text, from, to", "with each character of from replaced by its partner in to, or dropped", "translate('(1) 2', ' ()', '-')", "1-2", plain(textType, translate, textType)},
	{"split_part", "text, separator, n", "the nth part, counted from the end if negative", "split_part('a,b,c', ',', 2)", "b", plain(textType, splitPart, textType, textType, integerType)},
	{"concat", "x, ...", "all joined, passing over NULL", "concat('a', null, 1)", "a1", lenient(concatenate)},
	{"concat_ws", "separator, x, ...", "all joined with a separator, passing over NULL", "concat_ws(', ', 'a', null, 'b')", "a, b", lenient(concatenateWith)},
	{"enclose", "text, mark [, separator]", "between two marks, with those inside it doubled; given a separator, only if it holds that or a mark", "enclose('a,b', '*', ',')", "*a,b*", plain(textType, enclose, textType)},
	{"chr", "code", "the character with that Unicode number", "chr(65)", "A", plain(textType, character, integerType)},
	{"ascii unicode", "text", "the Unicode number of the first character, or 0", "ascii('A')", "65", plain(integerType, func(dst []byte, args [][]byte) ([]byte, error) {
		first, size := utf8.DecodeRune(args[0])
		return appendInt(dst, int(first)*min(size, 1)), nil
	}, textType)},
	{"repeat", "text, count", "so many times over", "repeat('ab', 2)", "abab", plain(textType, repeat, textType, integerType)},
	{"reverse", "text", "from its last character to its first", "reverse('café')", "éfac", plain(textType, reverse, textType)},
}

// lenient binds a function of texts that sees NULL arguments.
func lenient(calculate rowFunc) binding {
	return func(b *binder, call *syntax, args []*node) (*node, error) {
		return b.eachRow(call, args, textType, false, calculate), b.convertAll(args, textType)
	}
}

func concatenate(dst []byte, args [][]byte) ([]byte, error) {
	for _, arg := range args {
		dst = append(dst, arg...)
	}
	return dst, nil
}

func concatenateWith(dst []byte, args [][]byte) ([]byte, error) {
	if args[0] == nil {
		return nil, nil
	}
	var separator []byte
	for _, arg := range args[1:] {
		if arg != nil {
			dst, separator = append(append(dst, separator...), arg...), args[0]
		}
	}
	return dst, nil
}

func enclose(dst []byte, args [][]byte) ([]byte, error) {
	text, mark := args[0], args[1]
	if len(args) > 2 && !bytes.Contains(text, mark) && (len(args[2]) == 0 || !bytes.Contains(text, args[2])) {
		return append(dst, text...), nil
	}
	dst, err := replace(append(dst, mark...), [][]byte{text, mark, bytes.Repeat(mark, 2)})
	return append(dst, mark...), err
}

func changeCase(change func(rune) rune) rowFunc {
	var ascii [utf8.RuneSelf]byte
	for c := range ascii {
		ascii[c] = byte(change(rune(c)))
	}
	return func(dst []byte, args [][]byte) ([]byte, error) {
		for _, r := range string(args[0]) {
			if r < utf8.RuneSelf {
				dst = append(dst, ascii[r])
			} else {
				dst = utf8.AppendRune(dst, change(r))
			}
		}
		return dst, nil
	}
}

func initcap(dst []byte, args [][]byte) ([]byte, error) {
	inWord := false
	for _, r := range string(args[0]) {
		if inWord {
			dst = utf8.AppendRune(dst, unicode.ToLower(r))
		} else {
			dst = utf8.AppendRune(dst, unicode.ToTitle(r))
		}
		inWord = unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || len(args) > 1 && bytes.ContainsRune(args[1], r)
	}
	return dst, nil
}

// trimming leaves a file's field untyped if it loses only spaces, as it is then read in the same way.
func trimming(trim func([]byte, string) []byte) binding {
	bind := plain(textType, func(dst []byte, args [][]byte) ([]byte, error) {
		characters := " "
		if len(args) > 1 {
			characters = string(args[1])
		}
		return append(dst, trim(args[0], characters)...), nil
	}, textType)
	return func(b *binder, call *syntax, args []*node) (*node, error) {
		field := args[0].written()
		n, err := bind(b, call, args)
		if err == nil && len(args) == 1 && field != nil && field.Type.Kind == loader.Untyped && field.Declared.Kind == loader.Untyped {
			n.typ, n.passedOn = field.Type, field
		}
		return n, err
	}
}

// offset gives the byte at which so many characters have passed or, if negative, remain.
func offset(text []byte, characters int) int {
	if characters < 0 {
		characters = max(utf8.RuneCount(text)+characters, 0)
	}
	for at, c := range text {
		if utf8.RuneStart(c) {
			if characters--; characters < 0 {
				return at
			}
		}
	}
	return len(text)
}

func substring(dst []byte, args [][]byte) ([]byte, error) {
	start := readInt(args[1])
	if start > 0 {
		start--
	}
	text := args[0][offset(args[0], start):]
	if len(args) > 2 {
		count := readInt(args[2])
		if count < 0 {
			return nil, errors.New("the count of characters is negative")
		}
		text = text[:offset(text, count)]
	}
	return append(dst, text...), nil
}

func right(dst []byte, args [][]byte) ([]byte, error) {
	if count := readInt(args[1]); count != 0 {
		dst = append(dst, args[0][offset(args[0], -count):]...)
	}
	return dst, nil
}

func padding(atStart bool) binding {
	return plain(textType, func(dst []byte, args [][]byte) ([]byte, error) {
		length, filler := max(readInt(args[1]), 0), []byte(" ")
		if len(args) > 2 {
			filler = args[2]
		}
		if length > maxTextSize {
			return nil, errTextTooLong
		}
		text := args[0][:offset(args[0], length)]
		if !atStart {
			dst, text, length = append(dst, text...), nil, length-utf8.RuneCount(text)
		}
		for missing, each := length-utf8.RuneCount(text), utf8.RuneCount(filler); missing > 0 && each > 0; missing -= each {
			dst = append(dst, filler[:offset(filler, missing)]...)
		}
		return append(dst, text...), nil
	}, textType, integerType, textType)
}

func position(dst []byte, args [][]byte) ([]byte, error) {
	at := bytes.Index(args[0], args[1])
	if at > 0 {
		at = utf8.RuneCount(args[0][:at])
	}
	return appendInt(dst, at+1), nil
}

func replace(dst []byte, args [][]byte) ([]byte, error) {
	text, limit := args[0], len(dst)+maxTextSize
	for len(args[1]) > 0 && len(dst) <= limit {
		before, after, found := bytes.Cut(text, args[1])
		if !found {
			break
		}
		dst, text = append(append(dst, before...), args[2]...), after
	}
	return append(dst, text...), nil
}

func translate(dst []byte, args [][]byte) ([]byte, error) {
	for _, r := range string(args[0]) {
		at := bytes.IndexRune(args[1], r)
		if at < 0 {
			dst = utf8.AppendRune(dst, r)
			continue
		}
		partner := args[2][offset(args[2], utf8.RuneCount(args[1][:at])):]
		dst = append(dst, partner[:offset(partner, 1)]...)
	}
	return dst, nil
}

func splitPart(dst []byte, args [][]byte) ([]byte, error) {
	text, separator, n := args[0], args[1], readInt(args[2])
	switch {
	case n == 0:
		return nil, errors.New("parts are counted from 1")
	case len(separator) == 0 && (n == 1 || n == -1):
		return append(dst, text...), nil
	case len(separator) == 0:
		return dst, nil
	case n < 0:
		n += bytes.Count(text, separator) + 2
	}
	for part := range bytes.SplitSeq(text, separator) {
		if n--; n == 0 {
			return append(dst, part...), nil
		}
	}
	return dst, nil
}

func character(dst []byte, args [][]byte) ([]byte, error) {
	code := readInt(args[0])
	if code < 1 || code > unicode.MaxRune || !utf8.ValidRune(rune(code)) {
		return nil, loader.Errorf("no character of text has the number %s", args[0])
	}
	return utf8.AppendRune(dst, rune(code)), nil
}

func repeat(dst []byte, args [][]byte) ([]byte, error) {
	count := max(readInt(args[1]), 0)
	if len(args[0]) > 0 && count > maxTextSize/len(args[0]) {
		return nil, errTextTooLong
	}
	return append(dst, bytes.Repeat(args[0], count)...), nil
}

func reverse(dst []byte, args [][]byte) ([]byte, error) {
	for text := args[0]; len(text) > 0; {
		_, size := utf8.DecodeLastRune(text)
		dst, text = append(dst, text[len(text)-size:]...), text[:len(text)-size]
	}
	return dst, nil
}
