package mask

import (
	"errors"
	"fmt"
	"strings"
)

// CellFormat gives the spreadsheet format that shows a value as a mask would write it.
// Decimal marks and the names of months are then those of whoever opens the workbook.
func CellFormat(pattern string) (string, error) {
	var english *Locale
	if IsNumber(pattern) {
		n, err := english.Number(pattern)
		if err != nil {
			return "", err
		}
		if n.shift > 2 {
			return "", errors.New("a cell cannot show a number per mille")
		}
		return n.cellFormat(), nil
	}
	d, err := english.DateWriter(pattern)
	if err != nil {
		return "", err
	}
	return d.cellFormat()
}

func (n *Number) cellFormat() string {
	places := max(n.whole.least, 1)
	if n.lastGroup > 0 {
		places = max(places, len("1000"))
	}
	digits := strings.Repeat("#", places-n.whole.least) + strings.Repeat("0", n.whole.least)
	if n.lastGroup > 0 {
		digits = digits[:places-3] + "," + digits[places-3:]
	}
	if n.fraction.most > 0 {
		digits += "." + strings.Repeat("0", n.fraction.least) + strings.Repeat("#", n.fraction.most-n.fraction.least)
	}
	if n.exponent > 0 {
		digits += "E+" + strings.Repeat("0", n.exponent)
	}
	section := func(around affixes) string {
		text := cellText(around.prefix) + digits + cellText(around.suffix)
		if n.shift == 2 {
			text = strings.Replace(text, `\%`, "%", 1)
		}
		return text
	}
	if n.negative != nil {
		return section(n.positive) + ";" + section(*n.negative)
	}
	return section(n.positive)
}

func (d *Date) cellFormat() (string, error) {
	var format string
	for _, part := range d.parts {
		switch letter := strings.ToLower(string(rune(part.letter))); {
		case part.letter == 0:
			format += cellText(part.literal)
		case part.letter == 'y' && part.count == 2:
			format += "yy"
		case part.letter == 'y':
			format += "yyyy"
		case part.letter == 'M':
			format += strings.Repeat("m", min(part.count, 4))
		case part.letter == 'E':
			format += strings.Repeat("d", min(max(part.count, 3), 4))
		case part.letter == 'a':
			format += "AM/PM"
		case strings.IndexByte("dHhs", part.letter) >= 0, part.letter == 'm' && d.count("Hhs") > 0:
			format += strings.Repeat(letter, min(part.count, 2))
		case (part.letter == 'S' || part.letter == 'l') && strings.HasSuffix(format, `s\.`):
			format = strings.TrimSuffix(format, `\.`) + "." + strings.Repeat("0", min(part.count, 3))
		default:
			return "", fmt.Errorf("a cell cannot show the letter %c there", part.letter)
		}
	}
	return format, nil
}

// cellText escapes what a format would take for a symbol.
func cellText(text string) string {
	var out strings.Builder
	for _, char := range text {
		if !strings.ContainsRune(" -:()$", char) {
			out.WriteByte('\\')
		}
		out.WriteRune(char)
	}
	return out.String()
}
