package connectors

import (
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ladle-etl/ladle/loader"
)

// ReadScript reads a file of SQL.
func ReadScript(path string) (string, error) {
	saved, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return DecodeScript(path, saved)
}

// DecodeScript gives a script as editors save it, in UTF-8 with line feeds.
func DecodeScript(file string, saved []byte) (string, error) {
	saved, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	if err != nil {
		return "", err
	}
	text := strings.ReplaceAll(WithLineFeeds(string(saved)), "\r\n", "\n")
	for n, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", loader.Invalidf("the script is not UTF-8").Hintf("Save it again as UTF-8.").At(loader.Place{File: file, Line: int64(n + 1)})
		}
	}
	return text, nil
}
