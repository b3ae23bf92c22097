package kettle_test

import (
	"testing"
	"time"
)

func TestDateRangeGoesOnFromTheLastGoodRun(t *testing.T) {
	const script = `create table runs (id_batch integer, transname varchar(40), status varchar(15), errors integer,
		startdate timestamp null, enddate timestamp null, logdate timestamp null, depdate timestamp null)`
	onEachDatabase(t, script, func(_ *testing.T, d database) {
		file := func(name string, more ...string) string {
			return ktr(append(more, "<info><name>"+name+"</name>"+xmlOf("log", "connection=dw;table=runs;use_batchid=Y")+"</info>",
				step("out", "Dummy", ""), hops("range", "out"), step("range", "SystemInfo", fieldsOf("name=since;type=start date range", "name=until;type=end date range")))...)
		}
		on := func(day int) { d.Settings.Clock = time.Date(2024, 1, day, 9, 0, 0, 6e8, time.Local) }
		on(1)
		d.w.Exec(d.t, `insert into runs (id_batch, transname, status, errors, enddate, logdate) values (7, 'sales', 'end', 0, '2023-05-01 00:00:00', '2023-05-01 00:00:00')`)
		d.gives(file("sales"), "since | until", "2023-05-01 00:00:00 | 2024-01-01 09:00:00")
		on(2)
		d.fails(file("sales", step("stop", "Abort", ""), hops("out", "stop")), "a row reached")
		on(3)
		d.gives(file("sales"), "since | until", "2024-01-01 09:00:00 | 2024-01-03 09:00:00")
		d.gives(ktr(step("out", "TableInput", xmlOf("", "connection=dw;sql=select id_batch from runs order by 1"))), "id_batch", "7", "8", "9")
	})
}
