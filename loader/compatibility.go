package loader

import (
	"net"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// This file holds what `compatibility: kettle` changes, but for paths and the clock.

var argumentName = regexp.MustCompile(`^argument_\d+$`)

// kettleVariable gives what Kettle knows beside parameters: its own variables, kettle.properties and Java's.
func (v *variables) kettleVariable(name string) (any, bool) {
	key := strings.ToLower(name)
	switch dir, _ := filepath.Abs(filepath.Dir(v.origin.file)); key {
	case "internal.entry.current.directory", "internal.transformation.filename.directory":
		return filepath.ToSlash(dir), true
	case "internal.transformation.filename.name":
		return filepath.Base(v.origin.file), true
	case "internal.transformation.name":
		return v.origin.name, true
	case "internal.job.filename.directory":
		return v.lookup("job_dir")
	case "internal.job.filename.name":
		return v.lookup("job_file")
	case "internal.job.name":
		return v.lookup("job_name")
	}
	for _, lookup := range []func(string) (string, bool){v.properties, v.lookupEnv} {
		if lookup == nil {
			continue
		} else if value, found := lookup(name); found {
			return value, true
		}
	}
	if argumentName.MatchString(key) {
		return nil, true
	}
	if value := systemVariable(key); value != "" {
		return value, true
	}
	return nil, false
}

func systemVariable(key string) (value string) {
	switch key {
	case "java.io.tmpdir":
		value = os.TempDir()
	case "user.home":
		value, _ = os.UserHomeDir()
	case "user.dir":
		value, _ = os.Getwd()
	case "user.name":
		if current, err := user.Current(); err == nil {
			value = current.Username
		}
	case "host.name":
		value, _ = os.Hostname()
	case "host.address":
		value = ownAddress()
	case "os.name":
		value = map[string]string{"linux": "Linux", "windows": "Windows", "darwin": "Mac OS X"}[runtime.GOOS]
	case "os.arch":
		value = runtime.GOARCH
	case "file.separator":
		value = string(filepath.Separator)
	case "path.separator":
		value = string(filepath.ListSeparator)
	case "line.separator":
		if value = "\n"; runtime.GOOS == "windows" {
			value = "\r\n"
		}
	case "file.encoding":
		value = "UTF-8"
	case "internal.kettle.version", "internal.kettle.build.version":
		value = "9.3 (Ladle)"
	case "internal.transformation.repository.directory", "internal.job.repository.directory":
		value = "/"
	case "internal.step.copynr", "internal.step.unique.number", "internal.slave.transformation.number":
		value = "0"
	case "internal.step.unique.count", "internal.cluster.size":
		value = "1"
	case "$": // before a variable, where $$ would be an escape
		value = "$"
	}
	return value
}

// ownAddress is the machine's first IPv4 address beside that of its loopback.
func ownAddress() string {
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if own, ok := address.(*net.IPNet); ok && own.IP.To4() != nil && !own.IP.IsLoopback() {
			return own.IP.String()
		}
	}
	return "127.0.0.1"
}

// nested replaces the variables within a variable's value, as Kettle does. Those that are not set stay.
func (v *variables) nested(text string, depth int) string {
	const deepest, longest = 8, 1 << 20
	if !v.origin.Kettle || depth == deepest || !strings.Contains(text, "${") {
		return text
	}
	size := len(text)
	return reference.ReplaceAllStringFunc(text, func(written string) string {
		before, name, _ := strings.Cut(strings.TrimSuffix(written, "}"), "${")
		value, found := v.text(name)
		if !found || size > longest || strings.Contains(value, "${"+name+"}") {
			return written
		}
		value = v.nested(value, depth+1)
		size += len(value)
		return before + value
	})
}

// Kettle reports whether the step is of a file with `compatibility: kettle`.
func (s *Scope) Kettle() bool { return s.node.options.variables.origin.Kettle }

// Kettle is the same, for a step that is being made.
func (o *Options) Kettle() bool { return o.variables.origin.Kettle }

// withoutEmptyText turns empty values into NULL. It copies only what it changes, as batches are shared.
func withoutEmptyText(batch *Batch) *Batch {
	isEmpty := func(span Span) bool { return span.Start == span.End }
	var columns []Vector
	for i, column := range batch.Columns {
		if !slices.ContainsFunc(column.Spans, isEmpty) {
			continue
		}
		if columns == nil {
			columns = slices.Clone(batch.Columns)
		}
		columns[i].Spans = slices.Clone(column.Spans)
		for row, span := range column.Spans {
			if isEmpty(span) {
				columns[i].Spans[row] = NullSpan
			}
		}
	}
	if columns == nil {
		return batch
	}
	return batch.With(columns)
}

// EmptyIsNull reports whether the step must take empty text for NULL, where it takes the relation or has TakesEmptyText.
func (in *Input) EmptyIsNull() bool { return in.reader.Kettle() }

// differInKind reports whether two fields that Kettle would merge go together only as untyped, as
// a number does with a query's bare NULL, which MySQL calls text or bytes. Whatever takes the values then reads each as its own type.
func differInKind(a, b Field) bool {
	legible := func(kind Kind) bool { return kind <= Text || kind == Bytes || kind.IsNumber() || kind.IsTime() }
	_, err := UniteFields(Field{Type: a.Type}, Field{Type: b.Type}, "", "")
	return err != nil && legible(a.Type.Kind) && legible(b.Type.Kind)
}

// byPosition gives the fields of a further input the names of the first, as Kettle merges rows.
func (in *Input) byPosition(fields []Field) []Field {
	if !in.reader.Kettle() || len(fields) != len(in.fields) {
		return fields
	}
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].Name = in.fields[i].Name
	}
	return fields
}
