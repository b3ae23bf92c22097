package json

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/ladle-etl/ladle/connectors/nested"
	"github.com/ladle-etl/ladle/loader"
)

// Writer gives what appends a value of a type, in canonical form, as JSON.
func Writer(t loader.Type) func(dst, value []byte) []byte {
	switch {
	case t.Kind.IsNumber():
		return appendNumber
	case t.Kind == loader.Boolean:
		return appendBoolean
	case t.Kind == loader.Timestamp || t.Kind == loader.Instant:
		return func(dst, value []byte) []byte { return append(nested.AppendISO(append(dst, '"'), value), '"') }
	case t.Kind == loader.Bytes:
		return func(dst, value []byte) []byte {
			return append(base64.StdEncoding.AppendEncode(append(dst, '"'), value), '"')
		}
	case strings.HasSuffix(t.Native, ":json") || strings.HasSuffix(t.Native, ":jsonb"):
		return appendDocument
	}
	return nested.AppendQuoted
}

// appendNumber writes NaN and the infinities, which JSON lacks, as text.
func appendNumber(dst, value []byte) []byte {
	if len(value) == 0 || value[len(value)-1] > '9' {
		return nested.AppendQuoted(dst, value)
	}
	return append(dst, value...)
}

func appendBoolean(dst, value []byte) []byte {
	if string(value) == "1" {
		return append(dst, "true"...)
	}
	return append(dst, "false"...)
}

// appendDocument keeps what a database holds as JSON from becoming a string.
func appendDocument(dst, value []byte) []byte {
	out := bytes.NewBuffer(dst)
	if json.Compact(out, value) != nil {
		return nested.AppendQuoted(dst, value)
	}
	return out.Bytes()
}
