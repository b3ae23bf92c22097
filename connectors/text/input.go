package text

import (
	"context"

	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/loader"
)

func (s *settings) format() files.Format {
	return files.Format{Open: s.open, Fields: namedFields(loader.UniqueNames(s.names))}
}

func namedFields(names []string) []loader.Field {
	fields := make([]loader.Field, len(names))
	for i, name := range names {
		fields[i].Name = name
	}
	return fields
}

func (s *settings) open(ctx context.Context, source *files.Source) (*files.Table, error) {
	l, err := findLayout(ctx, source, s)
	if err != nil {
		return nil, err
	}
	return l.table(), nil
}

func (l *layout) table() *files.Table {
	fields := namedFields(l.fields)
	for i := range fields {
		fields[i].Spelling = loader.Spelling{CommaLikely: l.separator == ";", CommaSeparated: l.separator == ",", Label: l.label(i)}
	}
	return &files.Table{Fields: fields, Read: l.read}
}
