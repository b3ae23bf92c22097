package expr

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"hash/adler32"
	"hash/crc32"
	"net/url"
	"strconv"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/ladle-etl/ladle/loader"
)

var bytesType = loader.Type{Kind: loader.Bytes}

var encodingFunctions = []function{
	{"md5", "x", "the MD5 sum of text or bytes, in hexadecimal", "left(md5('a'), 8)", "0cc175b9", digest(md5.New)},
	{"sha1", "x", "the SHA-1 sum", "left(sha1('a'), 8)", "86f7e437", digest(sha1.New)},
	{"sha256", "x", "the SHA-256 sum", "left(sha256('a'), 8)", "ca978112", digest(sha256.New)},
	{"crc32", "x", "the CRC-32 sum, as an integer", "crc32('a')", "3904355907", checksum(crc32.ChecksumIEEE)},
	{"adler32", "x", "the Adler-32 sum, as an integer", "adler32('a')", "6422626", checksum(adler32.Checksum)},
	{"uuid gen_random_uuid", "", "a random UUID, another for each row", "uuid() = uuid()", "false", volatile(loader.Type{Kind: loader.Text, UUID: true}, func(dst []byte) []byte {
		return append(dst, uuid.NewString()...)
	})},
	{"to_hex", "x", "the bytes of text or bytes, in hexadecimal", "to_hex('é')", "c3a9", encoding(hex.AppendEncode)},
	{"from_hex", "text", "those bytes", "cast(from_hex('c3a9') as text)", "é", decoding(bytesType, "hexadecimal", hex.AppendDecode)},
	{"to_base64", "x", "text or bytes in Base64", "to_base64('é')", "w6k=", encoding(base64.StdEncoding.AppendEncode)},
	{"from_base64", "text", "those bytes", "cast(from_base64('w6k=') as text)", "é", decoding(bytesType, "Base64", base64.StdEncoding.AppendDecode)},
	{"url_encode", "text", "as a value in a URL's query", "url_encode('a b&é')", "a+b%26%C3%A9", encoding(func(dst, text []byte) []byte {
		return append(dst, url.QueryEscape(string(text))...)
	})},
	{"url_decode", "text", "such a value as it was", "url_decode('a+b%26%C3%A9')", "a b&é", decoding(textType, "URL-encoded text", decodeURL)},
}

// ofBytes binds a function of bytes, which takes anything else as its text.
func ofBytes(result loader.Type, calculate func(dst, value []byte) []byte) binding {
	return func(b *binder, call *syntax, args []*node) (*node, error) {
		param := textType
		if args[0].claimedKind() == loader.Bytes {
			param = bytesType
		}
		return b.rowwise(call, args, []loader.Type{param}, result, func(dst []byte, args [][]byte) ([]byte, error) { return calculate(dst, args[0]), nil })
	}
}

func encoding(encode func(dst, value []byte) []byte) binding { return ofBytes(textType, encode) }

func checksum(sum func([]byte) uint32) binding {
	return ofBytes(integerType, func(dst, value []byte) []byte { return strconv.AppendUint(dst, uint64(sum(value)), 10) })
}

func digest(newHash func() hash.Hash) binding {
	return func(b *binder, call *syntax, args []*node) (*node, error) {
		state, sum := newHash(), []byte(nil)
		return encoding(func(dst, value []byte) []byte {
			state.Reset()
			state.Write(value)
			sum = state.Sum(sum[:0])
			return hex.AppendEncode(dst, sum)
		})(b, call, args)
	}
}

func decoding(result loader.Type, name string, decode func(dst, text []byte) ([]byte, error)) binding {
	return plain(result, func(dst []byte, args [][]byte) ([]byte, error) {
		dst, err := decode(dst, args[0])
		if err != nil {
			return nil, loader.Errorf("%s is not %s", loader.Show(string(args[0])), name)
		}
		return dst, nil
	}, textType)
}

func decodeURL(dst, text []byte) ([]byte, error) {
	decoded, err := url.QueryUnescape(string(text))
	if err == nil && !utf8.ValidString(decoded) {
		err = url.EscapeError(decoded)
	}
	return append(dst, decoded...), err
}
