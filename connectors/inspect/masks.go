package inspect

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
)

// trial seeks a mask that reads every value of a column as it is read without one.
type trial struct {
	origin     loader.Origin
	plain      *convert.Converter
	candidates []candidate
	result     *string
}

type candidate struct {
	mask      string
	converter *convert.Converter
}

func newTrial(field loader.Field, to loader.Type, values []string, result *string) *trial {
	t := &trial{origin: field.Origins[0], result: result}
	var err error
	if t.plain, err = convert.New(field, to, nil); err != nil {
		return t
	}
	for _, mask := range likelyMasks(to.Kind, values) {
		field.Spelling.Mask = mask
		if converter, err := convert.New(field, to, nil); err == nil {
			t.candidates = append(t.candidates, candidate{mask, converter})
		}
	}
	return t
}

// likelyMasks gives none for a spelling that no other file could put in doubt, such as 2024-01-31.
func likelyMasks(kind loader.Kind, values []string) (masks []string) {
	if kind.IsNumber() && slices.ContainsFunc(values, func(value string) bool { return strings.Contains(value, ",") || strings.Count(value, ".") > 1 }) {
		return []string{"#,##0.###", "#.##0,###"}
	}
	if !kind.IsTime() || len(values) == 0 {
		return nil
	}
	gap := regexp.MustCompile(`^\d\d?(\D)\d\d?\D\d{4}`).FindStringSubmatch(values[0])
	if gap == nil {
		return nil
	}
	for _, date := range []string{"dd/MM/yyyy", "MM/dd/yyyy"} {
		for _, clock := range []string{"", " HH:mm", " HH:mm:ss", " HH:mm:ss.SSS", " hh:mm a", " hh:mm:ss a"} {
			masks = append(masks, strings.ReplaceAll(date, "/", gap[1])+clock)
		}
	}
	return masks
}

// runTrials reads each source once.
func runTrials(ctx context.Context, trials []*trial) error {
	bySource := map[loader.Rereader][]*trial{}
	for _, t := range trials {
		if len(t.candidates) > 0 {
			bySource[t.origin.Source] = append(bySource[t.origin.Source], t)
		}
	}
	for source, trials := range bySource {
		err := source.Reread(ctx, func(batch *loader.Batch) error {
			for _, t := range trials {
				t.narrow(ctx, &batch.Columns[t.origin.Column])
			}
			return nil
		})
		if err != nil {
			return err
		}
		for _, t := range trials {
			if len(t.candidates) == 1 {
				*t.result = t.candidates[0].mask
			}
		}
	}
	return nil
}

func (t *trial) narrow(ctx context.Context, values *loader.Vector) {
	if len(t.candidates) == 0 {
		return
	}
	want, refused := t.plain.Convert(ctx, values)
	t.candidates = slices.DeleteFunc(t.candidates, func(c candidate) bool {
		got, err := c.converter.Convert(ctx, values)
		return refused != nil || err != nil || !equal(&got, &want)
	})
}

func equal(a, b *loader.Vector) bool {
	for row := range a.Spans {
		x, _ := a.At(row)
		if y, _ := b.At(row); !bytes.Equal(x, y) {
			return false
		}
	}
	return true
}
