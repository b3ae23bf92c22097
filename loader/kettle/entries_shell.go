package kettle

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

var (
	shellLine    = regexp.MustCompile(`^#!.*\b(ba|da|k|z)?sh\b`)
	batchSigns   = regexp.MustCompile(`(?im)^\s*(@echo|rem\s|set\s+\w+=|[a-z]:\s*$)|\b[a-z]:\\\w`)
	hereDocument = regexp.MustCompile(`^<<-?[ \t]*(['"\\]?)(\w+)['"]?`)
	shellName    = regexp.MustCompile(`^\$\{([\pL\d_][\pL\d_. -]*)\}`)
	notInShell   = regexp.MustCompile(`\W`)
)

func shellEntry(e *entry) {
	perRow := e.flag("exec_per_row")
	if e.flag("arg_from_previous") {
		e.unsupportedf("%s: arguments from the previous result are not supported", e.kind)
	}
	settings := options{"args", e.arguments(perRow)}
	if dir := e.text("work_directory"); dir != "" {
		settings = append(settings, "dir", e.filePath(dir))
	}
	if e.flag("insertScript") {
		settings = append(e.shellScript(), settings...)
	} else {
		program := e.filePath(e.text("filename"))
		if !strings.Contains(program, "/") && !strings.Contains(program, "${") {
			program = "./" + program
		}
		settings = append(options{"program", program}, settings...)
	}
	if task := e.emit("shell", settings); perRow {
		task.ForEach = "previous"
	}
	e.ignoreLogFile()
	e.ignore("filename", "script")
}

func (e *entry) shellScript() options {
	script := strings.TrimSpace(strings.ReplaceAll(windowsVariable.ReplaceAllString(e.text("script"), "$${$1}"), "\r\n", "\n"))
	switch {
	case batchSigns.MatchString(script) && !strings.HasPrefix(script, "#!"):
		e.unsupportedf("%s: a script for Windows is not supported", e.kind).Hintf("Save it as a .bat file, and have the entry run that.")
	case !strings.HasPrefix(script, "#!"):
		script = "#!/bin/sh\n" + script // so that it goes on after a command that fails, as under Kettle
	case !shellLine.MatchString(script) && strings.Contains(script, "${"):
		e.unsupportedf("%s: variables are supported only in a script for a shell", e.kind).Hintf("Pass them as arguments.")
	}
	r := &shellRewriter{script: script}
	if r.commands(""); r.refusal != "" {
		e.unsupportedf("%s: a variable %s is not supported", e.kind, r.refusal)
	}
	return options{"command", r.out.String(), "env", r.env}
}

// shellRewriter makes the shell itself replace Kettle's variables, from the environment, so that no value is read as a command.
type shellRewriter struct {
	script  string
	at      int
	out     strings.Builder
	env     loader.Pairs
	refusal string
}

func (r *shellRewriter) rest() string { return r.script[r.at:] }

func (r *shellRewriter) copy(count int) {
	count = min(count, len(r.rest()))
	r.out.WriteString(r.rest()[:count])
	r.at += count
}

// variable rewrites the variable that stands next, unless it is one of the script's own.
func (r *shellRewriter) variable(before, after string) bool {
	found := shellName.FindStringSubmatch(r.rest())
	if found == nil {
		return false
	}
	name := regexp.QuoteMeta(found[1])
	if _, err := strconv.Atoi(found[1]); err == nil || regexp.MustCompile(`(?m)(^|[\s;])`+name+`=([^$"]|"[^$]|"?\$[^{]|$)|\b(for|read( -r)?)\s+`+name+`\b`).MatchString(r.script) {
		return false
	}
	key := "job_" + notInShell.ReplaceAllString(found[1], "_")
	if !slices.ContainsFunc(r.env, func(pair loader.Pair) bool { return pair.Key == key }) {
		r.env = append(r.env, loader.Pair{Key: key, Value: found[0]})
	}
	r.out.WriteString(before + "${" + key + "}" + after)
	r.at += len(found[0])
	return true
}

// commands goes through unquoted text, up to its closing mark.
func (r *shellRewriter) commands(closing string) {
	var pending []string // the match of a here-document that starts at the next line
	for r.at < len(r.script) && (closing == "" || !strings.HasPrefix(r.rest(), closing)) {
		switch next := r.script[r.at]; {
		case r.variable("", ""):
		case next == '\\':
			r.copy(2)
		case next == '#' && (r.at == 0 || strings.ContainsRune(" \t\n;", rune(r.script[r.at-1]))):
			line, _, _ := strings.Cut(r.rest(), "\n")
			r.copy(len(line))
		case next == '\'':
			r.quoted('\'', `'"`, `"'`)
		case next == '"':
			r.quoted('"', "", "")
		case next == '(':
			r.nested()
		case next == '\n' && pending != nil:
			r.document(pending[2], pending[1] != "")
			pending = nil
		default:
			if found := hereDocument.FindStringSubmatch(r.rest()); found != nil && !strings.HasSuffix(r.script[:r.at], "<") {
				pending = found
			}
			r.copy(1)
		}
	}
}

func (r *shellRewriter) nested() {
	r.copy(1)
	r.commands(")")
	r.copy(1)
}

func (r *shellRewriter) quoted(mark byte, before, after string) {
	for r.copy(1); r.at < len(r.script) && r.script[r.at] != mark; {
		switch {
		case r.variable(before, after):
		case mark == '"' && r.script[r.at] == '\\':
			r.copy(2)
		case mark == '"' && strings.HasPrefix(r.rest(), "$("):
			r.copy(1)
			r.nested()
		default:
			r.copy(1)
		}
	}
	r.copy(1)
}

func (r *shellRewriter) document(mark string, quoted bool) {
	end := len(r.script)
	if found := regexp.MustCompile(`(?m)^\t*` + mark + `$`).FindStringIndex(r.rest()); found != nil {
		end = r.at + found[1]
	}
	for r.at < end {
		if !r.variable("", "") {
			r.copy(1)
		} else if quoted {
			r.refusal = cmp.Or(r.refusal, "in a quoted here-document")
		}
	}
}
