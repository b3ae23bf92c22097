package kettle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

// Kettle's date range runs from the end of the last good run in the log table to the start of this one.
// The end is cut to the second, as a column that rounded it up would leave a gap.
const (
	beginningOfTime = "timestamp '1900-01-01 00:00'"
	rangeEnd        = "date_trunc('second', cast(now() as timestamp))"
)

func asksForDateRange(s *step) bool {
	return s.kind == "SystemInfo" && slices.ContainsFunc(s.all("fields/field/type"), func(e *element) bool { return strings.EqualFold(e.value, "start date range") })
}

// logTable gives the settings of the transformation's log table, or nil.
func (f *file) logTable() *element {
	log := cmp.Or(f.root.first("info/log/trans-log-table"), f.root.first("info/log"))
	if log.text("table") == "" || log.text("connection") == "" {
		return nil
	}
	return log
}

// startOfRange gives the expression for it. With a log table, it first emits the steps that read
// the table and add this run, whose row then stands or falls with the rest of its work.
func (c *computation) startOfRange() string {
	settings := c.file.logTable()
	if settings == nil {
		return beginningOfTime
	}
	const start = "coalesce(cast(last_end as timestamp), " + beginningOfTime + ")"
	if len(c.emitted) > 0 {
		return start
	}
	if len(c.sources) > 0 || slices.ContainsFunc(c.trans.steps, func(other *step) bool { return other != c.step && asksForDateRange(other) }) {
		c.unsupportedf("%s: a date range from a log table is supported only in one step, which has no input", c.kind)
	}
	log := &step{part: part{element: settings, file: c.file}}
	connection, table, name := log.connection("connection"), log.inSchema("schema", "table"), sqlText(cmp.Or(c.file.root.text("info/name"), c.file.baseName()))
	good := " from " + table + " where ERRORS = 0 and STATUS = 'end' and TRANSNAME = " + name
	query, dropped := "select max(ENDDATE) as last_end"+good+" and LOGDATE = (select max(LOGDATE)"+good+")", []string{"last_end"}
	row := loader.Pairs{
		{Key: "TRANSNAME", Value: name}, {Key: "STATUS", Value: "'end'"}, {Key: "ERRORS", Value: "0"},
		{Key: "STARTDATE", Value: start}, {Key: "ENDDATE", Value: rangeEnd}, {Key: "LOGDATE", Value: rangeEnd}, {Key: "DEPDATE", Value: rangeEnd},
	}
	if settings.flag("use_batchid") || slices.ContainsFunc(settings.all("field"), func(e *element) bool { return e.text("id") == "ID_BATCH" && e.flag("enabled") }) {
		query = "select e.last_end, b.last_batch from (" + query + ") e cross join (select max(ID_BATCH) as last_batch from " + table + ") b"
		row, dropped = append(row, loader.Pair{Key: "ID_BATCH", Value: "coalesce(last_batch, 0) + 1"}), append(dropped, "last_batch")
	}
	read := c.emit("table_input", options{"connection", connection, "sql", query, "substitute", strings.Contains(table, "${")})
	c.emit("compute", options{"fields", row, "drop", dropped})
	c.emit("table_output", options{"connection", connection, "table", table, "create", "false"})
	c.input, c.more = []string{read}, options{"drop", dropped}
	return start
}
