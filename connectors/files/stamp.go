package files

import (
	"fmt"
	"regexp"
	"time"

	"github.com/ladle-etl/ladle/loader/convert"
	"github.com/ladle-etl/ladle/loader/mask"
)

var stamp = regexp.MustCompile(`\{now:([^{}]+)\}`)

// stamped writes a time into the path of an output.
func stamped(path string, now time.Time) (_ string, fault error) {
	figures, _ := convert.Figures(now.AppendFormat(nil, "2006-01-02 15:04:05.999999999"))
	var zone string
	zone, figures.Offset = now.Zone()
	return stamp.ReplaceAllStringFunc(path, func(written string) string {
		compiled, err := (*mask.Locale)(nil).DateWriter(stamp.FindStringSubmatch(written)[1])
		if err != nil {
			fault = fmt.Errorf("the mask in %s is wrong: %w", written, err)
			return written
		}
		return string(compiled.Append(nil, &figures, zone))
	}), fault
}

// path is the option of that name for this run. NewOutput has checked it.
func (o *output) path() string {
	path, _ := stamped(o.options.Text("path"), o.scope.Clock().Local())
	return path
}
