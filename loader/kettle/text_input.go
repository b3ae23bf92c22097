package kettle

import "strings"

// mark spells a separator or a quote for a native option.
func mark(text string) string {
	if word, special := map[string]string{"": "none", "\t": "tab", " ": "space"}[text]; special {
		return word
	}
	return text
}

// marks reads the separator and the enclosure.
func (s *step) marks() options {
	quote := mark(s.setting("enclosure"))
	if quote == `"` {
		quote = ""
	}
	return options{"separator", mark(s.setting("separator")), "quote", quote}
}

// encoding gives the native name of the encoding at a path, or nothing for UTF-8.
func (s *step) encoding(path string) string {
	name := strings.TrimSpace(s.setting(path))
	if strings.EqualFold(strings.ReplaceAll(name, "-", ""), "utf8") {
		return ""
	}
	return name
}

func yesOrNo(yes bool) string {
	if yes {
		return "true"
	}
	return "false"
}

func csvInput(s *step) {
	s.readNothing()
	s.ignore("buffer_size", "lazy_conversion", "parallel", "newline_possible", "format", "filename_field", "include_filename")
	fields := s.declareAll("fields/field", declareRead)
	settings := append(options{"path", s.filePath(s.text("filename"))}, s.marks()...)
	s.emitReader("text_input", append(settings, "encoding", s.encoding("encoding"), "header", yesOrNo(s.flag("header")),
		"names", fields.names(), "trim", "false", "ragged", true, "totals", "keep"), fields)
}
