package mask

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// FirstShortYear starts the hundred years in which a year of two digits falls. It is
// fixed, so that a file means the same whenever it is loaded.
const FirstShortYear = 1950

const dateLetters = "GyYMLwWdDFEuHkhKmsSlaXZz"

// Date is a compiled mask in the letters of Java's SimpleDateFormat. The one difference is
// that S is the fraction of a second, and l what S is there: a count of milliseconds.
type Date struct {
	parts    []datePart
	locale   *Locale
	lossless bool
}

// datePart is a run of one letter, or literal text.
type datePart struct {
	letter  byte
	count   int
	abuts   bool // it touches another run of digits, so it is exactly count digits wide
	alone   bool // a month in the form that it has outside a date
	literal string
}

func (p datePart) isDigits() bool {
	return strings.IndexByte("yYwWdDFuHkhKmsSl", p.letter) >= 0 || p.letter == 'M' && p.count < 3
}

func (p datePart) isYear() bool { return p.letter == 'y' || p.letter == 'Y' }

// CompileDate checks a date mask and prepares it for reading English.
func CompileDate(pattern string) (*Date, error) { return (*Locale)(nil).DateReader(pattern) }

// DateReader checks a date mask and prepares it for reading, and for writing too.
func (l *Locale) DateReader(pattern string) (*Date, error) {
	d, err := l.DateWriter(pattern)
	if err == nil {
		err = d.checkComplete()
	}
	return d, err
}

// DateWriter checks a date mask and prepares it for writing, for which it may show any part of a time.
func (l *Locale) DateWriter(pattern string) (*Date, error) {
	symbols, err := unquote(pattern)
	if err != nil {
		return nil, err
	}
	d := &Date{locale: l.orEnglish()}
	for _, s := range symbols {
		switch {
		case s.isOneOf("L"):
			d.addLetter('M').alone = true
		case s.isOneOf(dateLetters):
			d.addLetter(byte(s.char))
		case !s.quoted && s.char != 'T' && s.char < unicode.MaxASCII && unicode.IsLetter(s.char):
			return nil, fmt.Errorf("the letter %c has no meaning here; years are yyyy, months MM and days dd, and other text goes in apostrophes", s.char)
		default:
			d.parts = append(d.parts, datePart{literal: string(s.char)})
		}
	}
	single := d.count(dateLetters) == 1
	for i := range d.parts {
		part := &d.parts[i]
		if part.alone = part.alone || single; i > 0 && d.parts[i-1].isDigits() && part.isDigits() {
			d.parts[i-1].abuts, part.abuts = true, true
		}
	}
	return d, d.checkSlips()
}

func (d *Date) addLetter(letter byte) *datePart {
	if len(d.parts) == 0 || d.parts[len(d.parts)-1].letter != letter {
		d.parts = append(d.parts, datePart{letter: letter})
	}
	last := &d.parts[len(d.parts)-1]
	last.count++
	return last
}

// checkSlips refuses the slips that Java takes without a word, and makes wrong dates of.
func (d *Date) checkSlips() error {
	switch {
	case d.count("Y") > 0 && d.count("w") == 0 && d.count("MdD") > 0:
		return errors.New("the letters YYYY mean the year that a week is counted in; years are yyyy")
	case d.count("m") > 0 && d.count("yd") > 0 && (d.count("HkhK") == 0 || d.count("m") > 1 && d.count("M") == 0):
		return errors.New("mm means minutes; months are MM")
	case d.count("M") > 1 && d.count("HkhK") > 0 && d.count("m") == 0:
		return errors.New("MM means months; minutes are mm")
	case d.count("D") > 0 && d.count("M") > 0 && d.count("d") == 0:
		return errors.New("DD means the day of the year; the day of the month is dd")
	case d.count("Sl") > 0 && d.count("m") > 0 && d.count("s") == 0:
		return errors.New("SS means the fraction of a second; seconds are ss")
	}
	return nil
}

// checkComplete refuses a mask that cannot tell one time.
func (d *Date) checkComplete() error {
	switch {
	case d.count("w") > 0 && (d.count("Y") == 0 || d.count("yMdD") > 0), d.count("Y") > 0 && d.count("w") == 0:
		return errors.New("a week is read by YYYY and ww, perhaps with u or E for its day; other years are yyyy")
	case d.count("WF") > 0:
		return errors.New("the letters W and F can only be written")
	case d.count("yY") == 0 && (d.count("HkhK") == 0 || d.count("MdDEu") > 0):
		return errors.New("it has no year, yyyy")
	case d.count("m") > 1, d.count("M") > 1, d.count("D") > 0 && d.count("Md") > 0:
		return errors.New("it has a part twice; months are MM, minutes mm and days dd")
	case d.count("hK") > 0 && d.count("a") == 0:
		return errors.New("hh means hours from 1 to 12 and needs an a for am or pm; hours from 0 to 23 are HH")
	}
	return nil
}

func (d *Date) count(letters string) int {
	n := 0
	for _, part := range d.parts {
		if strings.IndexByte(letters, part.letter) >= 0 {
			n++
		}
	}
	return n
}

// FromSimpleDateFormat gives the mask that reads and writes as pattern does in Java's SimpleDateFormat.
func FromSimpleDateFormat(pattern string) string {
	pieces := strings.Split(pattern, "'")
	for i := 0; i < len(pieces); i += 2 {
		pieces[i] = strings.ReplaceAll(pieces[i], "S", "l")
	}
	return strings.Join(pieces, "'")
}
