package keys

import (
	"regexp"
	"unicode"
	"unicode/utf8"

	"github.com/ladle-etl/ladle/loader"
)

// cutNoCase takes `collate nocase` off the end of a part.
func cutNoCase(text string) (rest string, found bool) {
	rest = regexp.MustCompile(`(?i)\s+collate\s+nocase\s*$`).ReplaceAllString(text, "")
	return rest, rest != text
}

// folded gives compared values in small letters, if they are text whose case does not count.
func (p *Part) folded(values loader.Vector) loader.Vector {
	if !p.noCase || p.kind > loader.Text {
		return values
	}
	small := loader.NewVector(values.Len(), values.Size())
	for row := range values.Len() {
		if value, ok := values.At(row); ok {
			small.Extend(appendFolded(small.Data, value))
		} else {
			small.AppendNull()
		}
	}
	return small
}

func appendFolded(dst, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c-'A' <= 'Z'-'A' {
			c += 'a' - 'A'
		} else if c >= utf8.RuneSelf {
			if r, size := utf8.DecodeRune(text[i:]); size > 1 {
				dst, i = utf8.AppendRune(dst, unicode.ToLower(unicode.ToUpper(r))), i+size-1
				continue
			}
		}
		dst = append(dst, c)
	}
	return dst
}
