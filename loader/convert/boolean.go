package convert

import (
	"bytes"
	"strings"

	"github.com/ladle-etl/ladle/loader/mask"
)

func (c *Converter) setUpBoolean() {
	c.fits, c.rewrite = fitsBoolean, rewriteBoolean
	if pattern := c.from.Spelling.Mask; c.masked() && mask.IsBoolean(pattern) {
		c.fits = never
		c.rewrite = func(dst, value []byte) ([]byte, error) {
			digit, err := readMaskedBoolean(value, pattern)
			if err != nil {
				return nil, refusef("%v %s", err, pattern)
			}
			return append(dst, digit), nil
		}
	}
}

func readMaskedBoolean(value []byte, pattern string) (digit byte, err error) {
	switch yes, no, _ := strings.Cut(pattern, "/"); {
	case strings.EqualFold(string(value), yes):
		return '1', nil
	case strings.EqualFold(string(value), no):
		return '0', nil
	}
	return 0, mask.ErrMismatch
}

func fitsBoolean(value []byte) bool { return len(value) == 1 && value[0]|1 == '1' }

func rewriteBoolean(dst, value []byte) ([]byte, error) {
	digit, _ := readBoolean(value)
	if digit == 0 {
		return nil, refusef("is not true or false").hint("Write true or false, yes or no, t or f, y or n, on or off, 1 or 0.")
	}
	return append(dst, digit), nil
}

// readBoolean gives '1' or '0', or zero for other text. spelt says that the word was
// true or false, which can mean nothing else.
func readBoolean(value []byte) (digit byte, spelt bool) {
	if len(value) > 1 && value[1] == '.' && value[0]|1 == '1' && len(bytes.TrimRight(value, "0")) == 2 {
		return value[0], false // a flag kept in a decimal column
	}
	var word [len("false")]byte
	if len(value) > len(word) {
		return 0, false
	}
	for i, c := range value {
		if c >= 'A' && c <= 'Z' {
			c += 'a' - 'A'
		}
		word[i] = c
	}
	switch string(word[:len(value)]) {
	case "true":
		return '1', true
	case "false":
		return '0', true
	case "t", "y", "yes", "on", "1":
		return '1', false
	case "f", "n", "no", "off", "0":
		return '0', false
	}
	return 0, false
}

func (c *Converter) spellBoolean(dst, value []byte) ([]byte, error) {
	words := [2]string{"false", "true"}
	if int(c.text.most) < len("false") {
		words = [2]string{"N", "Y"}
	}
	if string(value) == "1" {
		return append(dst, words[1]...), nil
	}
	return append(dst, words[0]...), nil
}
