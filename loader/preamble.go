package loader

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// Preamble is what a pipeline or job file says of its surroundings.
type Preamble struct {
	// Kettle is `compatibility: kettle`: the file runs by Kettle's rules for empty text, merged inputs,
	// variables, paths and the clock.
	Kettle      bool
	Connections []OwnConnection
	// Secrets are the values of variables that stand for passwords. They are never written.
	Secrets map[string]string
}

// OwnConnection is a connection that a file defines, for when no profile has its name. Its texts may hold ${name}.
type OwnConnection struct {
	Name, URL string
	User      string // for a JDBC URL
	Password  string
	OnConnect string // SQL, run on each new connection
	Line      int64
}

func (c *OwnConnection) settings() ([]string, []*string) {
	return []string{"url", "user", "password", "on_connect"}, []*string{&c.URL, &c.User, &c.Password, &c.OnConnect}
}

// PreambleSections are the keys of a file that make its preamble.
func PreambleSections() []string { return []string{"compatibility", "connections"} }

// ReadPreamble reads one of PreambleSections.
func (f *Form) ReadPreamble(p *Preamble, key, value *yaml.Node) { f.reader.readPreamble(p, key, value) }

func (r *documentReader) readPreamble(p *Preamble, key, value *yaml.Node) {
	if key.Value == "compatibility" {
		if p.Kettle = strings.EqualFold(r.scalar(value, key.Value), "kettle"); !p.Kettle {
			_ = r.failf(value, "compatibility can only be kettle")
		}
		return
	}
	for _, e := range r.entries(value, key.Value, 0) {
		own := OwnConnection{Name: e.key.Value, Line: int64(e.key.Line)}
		if e.value.Kind == yaml.ScalarNode {
			own.URL = e.value.Value
		} else {
			r.readConnection(&own, e.value)
		}
		p.Connections = append(p.Connections, own)
	}
}

func (r *documentReader) readConnection(own *OwnConnection, node *yaml.Node) {
	names, texts := own.settings()
	for _, e := range r.entries(node, "a connection", 0) {
		if i := NewNameIndex(names).Find(e.key.Value); i >= 0 {
			*texts[i] = r.scalar(e.value, e.key.Value)
		} else {
			_ = r.failf(e.key, "a connection has no setting %s", Show(e.key.Value)).Hintf("%s", Suggest(e.key.Value, names))
		}
	}
}

// AddPreamble writes a preamble, without its secrets.
func (m Mapping) AddPreamble(p Preamble) Mapping {
	if p.Kettle {
		m.Add("compatibility", "kettle")
	}
	connections := NewMapping()
	for _, own := range p.Connections {
		written := NewMapping()
		names, texts := own.settings()
		for i, name := range names {
			written.Add(name, *texts[i])
		}
		connections.Add(own.Name, folded(written.Node))
	}
	return m.Add("connections", connections.Node)
}

// origin is the file that is being built.
type origin struct {
	Preamble
	file, name string
}

// Within gives the setup for the options of a file that is no pipeline.
func (s Setup) Within(preamble Preamble, file string) Setup {
	s.origin = origin{Preamble: preamble, file: file}
	return s
}
