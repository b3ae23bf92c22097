package kettle

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/expr"
)

// fromText gives a declared field the value of an expression that is text.
func (f declaredField) fromText(sql string) operand {
	f.kind = cmp.Or(f.kind, "String")
	switch text := ofKind("String", sql); {
	case sql == "null":
		sql = "cast(null as " + nativeType(f.kind) + ")"
	case f.kind == "Integer" && wholeNumber.MatchString(sql):
		sql = strings.Trim(sql, "'")
	default:
		text.mask = f.readingMask()
		if strings.HasPrefix(sql, "'") && text.mask == expr.KettleMask(f.kind) {
			text.mask = ""
		}
		sql = text.as(f.kind)
	}
	return operand{sql, f.knownField}
}

func addConstants(c *computation) {
	for _, e := range c.all("fields/field") {
		f, text := declare(e), e.text("nullif")
		if e.flag("set_empty_string") {
			text = ""
		}
		value := f.fromText(sqlText(text))
		if f.kind == "Boolean" && text != "" {
			value.sql = strconv.FormatBool(strings.EqualFold(text, "Y") || strings.EqualFold(text, "true"))
		}
		if f.name != "" {
			c.add(f.name, value)
		}
	}
}

func getVariables(c *computation) {
	for _, e := range c.all("fields/field") {
		f, text := declare(e), sqlSetting(e.text("variable"))
		if trim := trimFunction(e.text("trim_type")); trim != "" {
			text = trimmed(trim, text)
		}
		if f.kind == "Boolean" {
			text = "nullif(" + text + ", '')"
		}
		c.add(f.name, f.fromText(text))
	}
}

func randomValues(c *computation) {
	for _, e := range c.all("fields/field") {
		value, known := map[string]operand{
			"random number": ofKind("Number", "random()"), "random integer": ofKind("Integer", "cast(floor(random() * 4294967296) as integer) - 2147483648"),
			"random string": ofKind("String", "left(md5(uuid()), 13)"), "random uuid": ofKind("String", "uuid()"), "random uuid4": ofKind("String", "uuid()"),
			"random machmacmd5": ofKind("String", "md5(uuid())"), "random machmacsha1": ofKind("String", "sha1(uuid())"),
		}[strings.ToLower(e.text("type"))]
		if !known {
			c.unsupportedf("%s: the type %s is not supported", c.kind, loader.Show(e.text("type")))
		}
		c.add(e.text("name"), value)
	}
}

func checksum(c *computation) {
	function, result := strings.ToLower(strings.ReplaceAll(c.text("checksumtype"), "-", "")), strings.ToLower(c.text("resultType"))
	c.ignore("fieldSeparatorString")
	old, mangled, method := c.flag("oldChecksumBehaviour"), c.flagOr("compatibilityMode", true), c.text("evaluationMethod")
	byMasks := method == "PENTAHO_STRINGS" || method == "" && c.first("oldChecksumBehaviour") == nil
	var parts []string
	for i, e := range c.all("fields/field") {
		field := c.fields.operand(e.text("name"))
		text := field.as("String")
		if !byMasks {
			text = field.javaText()
		}
		if byMasks || method == "NATIVE_STRINGS" || method == "" && old {
			text = sqlCall("coalesce", text, "'null'")
		}
		if separator := c.text("fieldSeparatorString"); i > 0 && separator != "" {
			parts = append(parts, sqlText(separator))
		}
		parts = append(parts, text)
	}
	sum := sqlCall(function, sqlCall("concat", parts...))
	switch name := c.text("resultfieldName"); {
	case len(parts) == 0:
		c.unsupportedf("%s without a list of fields is not supported", c.kind)
	case function == "crc32" || function == "adler32":
		c.add(name, ofKind("Integer", sum))
	case result == "binary":
		c.add(name, ofKind("Binary", sqlCall("from_hex", sum)))
	case result == "hexadecimal" && !mangled:
		c.add(name, ofKind("String", sum))
	default:
		c.unsupportedf("%s: only a binary result, or a hexadecimal one without compatibility mode, is supported", c.kind)
	}
}
