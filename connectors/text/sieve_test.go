package text_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/connectors/text"
	"github.com/ladle-etl/ladle/loader/steps"
	"github.com/ladle-etl/ladle/loader/steptest"
)

func TestLinesAreSievedAcrossBlocks(t *testing.T) {
	b := steptest.New(t, append(steps.Specs(), text.InputSpec())...)
	var file strings.Builder
	want := []string{"group | n"}
	file.WriteString("#group,n\n")
	for n := range 30000 {
		group := ""
		if n%10000 == 0 {
			group = fmt.Sprint("g", n)
		}
		fmt.Fprintf(&file, "%s,%d\n#\"a\"\"\",\"b\" c\n", group, n)
		want = append(want, fmt.Sprintf("g%d | %d", n/10000*10000, n))
	}
	b.Write(t, "a.csv", file.String()+"last,\nEND\n\"never closed\n")
	b.Expect(t, `
steps:
  - text_input: {path: a.csv, separator: ",", header: true, names: [group, n], drop_lines: "^#", stop_line: ^END, footer: 1}
  - fill_down: {fields: [group]}
  - collect:`, want...)
}
