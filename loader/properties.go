package loader

import (
	"bytes"
	"unicode/utf8"

	"github.com/magiconair/properties"
)

// ParseProperties reads the `name=value` lines of a Java properties file.
func ParseProperties(path string, text []byte) (map[string]string, error) {
	// Java writes Latin-1, and editors UTF-8.
	reader := properties.Loader{Encoding: properties.ISO_8859_1, DisableExpansion: true}
	if text = bytes.TrimPrefix(text, []byte("\ufeff")); utf8.Valid(text) {
		reader.Encoding = properties.UTF8
	}
	read, err := reader.LoadBytes(text)
	if err != nil {
		return nil, Invalidf("%w", err).Hintf(`In a path, write / or \\ for each \.`).At(Place{File: path})
	}
	return read.Map(), nil
}
