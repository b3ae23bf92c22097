package text

import (
	"strings"
	"testing"
)

const towns = "id|town|size / 1|Oslo|70 / 2|Köln|110"

func TestOrdinaryFormsReadAsClean(t *testing.T) {
	for _, c := range []struct{ name, content, options, note string }{
		{"clean", "id,town,size\n1,Oslo,70\n2,Köln,110\n", "", ""},
		{"semicolons", "id;town;size\n1;Oslo;70\n2;Köln;110\n", "", ""},
		{"tabs", "id\ttown\tsize\n1\tOslo\t70\n2\tKöln\t110\n", "", ""},
		{"bars", "id|town|size\n1|Oslo|70\n2|Köln|110\n", "", ""},
		{"given separator", "id town size\n1 Oslo 70\n2 Köln 110\n", "separator: space", ""},
		{"given quote", "id,town,size\n1,'Oslo',70\n2,Köln,110\n", `quote: "'"`, ""},
		{"sep line", "sep=:\r\nid:town:size\r\n1:Oslo:70\r\n2:Köln:110\r\n", "", ""},
		{"mixed line ends", "id,town,size\r1,Oslo,70\r\n2,Köln,110", "", ""},
		{"byte-order mark", "\ufeff\"id\",town,size\n1,Oslo,70\n2,Köln,110\n", "", ""},
		{"windows-1252", "id,town,size\n1,Oslo,70\n2,K\xf6ln,110\n", "encoding: windows-1252", ""},
		{"blank rows", "\n\nid,town,size\n\n1,Oslo,70\n  \n,,\n2,Köln,110\n,,\n,\n\n", "", ""},
		{"spaces", "id , town,size\n 1 , \"Oslo\" ,70\t\n2,  Köln,110 \n", "", ""},
		{"no-break spaces", "\u00a0id,town\u00a0,size\n1\u00a0, \u00a0Oslo \u00a0,70\n2,Köln\u00a0,110\u00a0", "", ""},
		{"all quoted", "\"id\";\"town\";\"size\"\r\n\"1\";\"Oslo\";\"70\"\r\n\"2\";\"Köln\";\"110\"\r\n", "", ""},
		{"trailing separator", "id,town,size,\n1,Oslo,70,\n2,Köln,110,\n", "", ""},
		{"trailing separator on rows", "id,town,size\n1,Oslo,70,\n2,Köln,110,\n", "", ""},
		{"trailing separator on header", "id,town,size,\n1,Oslo,70\n2,Köln,110\n", "", ""},
		{"decomposed", "id,town,size\n1,Oslo,70\n2,Ko\u0308ln,110\n", "", ""},
		{"title", "Towns,,\n,,\nid,town,size\n1,Oslo,70\n2,Köln,110\n", "", `a.csv: skipped 2 lines above the header, starting "Towns"`},
		{"title with a comma", "Towns, by size\nid;town;size\n1;Oslo;70\n2;Köln;110\n", "", "skipped 1 line"},
		{"comments", "# Exported: 2024-01-02\n# By: me\nid,town,size\n1,Oslo,70\n2,Köln,110\n", "", "skipped 2 lines"},
		{"details", "Exported,2024-01-02\nBy,me\n\nid,town,size\n1,Oslo,70\n2,Köln,110\n", "", "skipped 3 lines"},
		{"skip", "a \"b\n\"c\nid,town,size\n1,Oslo,70\n2,Köln,110\n", "skip: 2", ""},
		{"units", "id,town,size\n,,km2\n1,Oslo,70\n2,Köln,110\n", "skip_below: 1", ""},
		{"footer", "id,town,size\n1,Oslo,70\n2,Köln,110\n\n(2 rows)\nend,of,the,file\n\n", "footer: 2", ""},
		{"totals", "id,town,size\n1,Oslo,70\n2,Köln,110\nTotal:,,180\n", "", "a.csv: skipped 1 row of totals, starting at line 4"},
		{"dropped totals", "id,town,size\n1,Oslo,70\nSubtotal,,70\n2,Köln,110\nSum,,7\n", "totals: drop", "skipped 2 rows of totals"},
		{"joined files", "id,town,size\n1,Oslo,70\n\ufeff\"ID\",town,size\n2,Köln,110\n", "", "skipped 1 repeated header, starting at line 3"},
		{"no header", "1,Oslo,70\n2,Köln,110\n", "header: false, names: [id, town, size]", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := readText(t, c.content, c.options)
			got.wantTable(t, towns)
			if notes := strings.Join(got.notes, "\n"); !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
				t.Errorf("notes are %q, want %q", notes, c.note)
			}
		})
	}
}

func TestValuesAreKept(t *testing.T) {
	for _, c := range []struct{ name, content, options, want string }{
		{"header only", "id,town\n", "", "id|town"},
		{"nulls", "a,b,c,d\n,\"\",NULL,00731\n", "", "a|b|c|d / ~|~|NULL|00731"},
		{"quoted", "a,b\n\" x \",\"say \"\"hi\"\",\r\nbye\"\n", "", "a|b /  x |say \"hi\",\r\nbye"},
		{"no-break spaces inside or quoted", "a,b,c,d\nx\u00a0y,\"\u00a0z\u00a0\",\u00a0,à\n", "", "a|b|c|d / x\u00a0y|\u00a0z\u00a0|~|à"},
		{"inches", "a,b\n5\" disk,x\ty\n", "", "a|b / 5\" disk|x\ty"},
		{"no quoting", "a,b\n\"x,y\n", "quote: none", "a|b / \"x|y"},
		{"repeated and missing names", ",Country,country\n0,a,b\n", "", "field_1|Country|country_1 / 0|a|b"},
		{"unnamed fields", "1,a\n2,b\n", "header: false", "field_1|field_2 / 1|a / 2|b"},
		{"years as names", "town,2023,2024\nOslo,1,2\n", "header: true", "town|2023|2024 / Oslo|1|2"},
		{"one column", "town\nOslo\na;b\nTotal\nRiga\n", "", "town / Oslo / a;b / Total / Riga"},
		{"decimal commas", "a;b\n1,5;2,5\n3,5;4,5\n", "", "a|b / 1,5|2,5 / 3,5|4,5"},
		{"bars in values", "a,b\nx,p|q\ny,r|s\n", "", "a|b / x|p|q / y|r|s"},
		{"a company", "name,town,size\nShell,Hague,1\nTotal,Paris,2\n", "", "name|town|size / Shell|Hague|1 / Total|Paris|2"},
		{"a film", "name,year\nAlien,1979\nTotal Recall,1990\n", "", "name|year / Alien|1979 / Total Recall|1990"},
		{"a kept trailer", "id,n\n1,a\nX,b\n", "totals: keep", "id|n / 1|a / X|b"},
		{"codes among numbers", "id\n1\nA2\n3\nB4\n", "", "id / 1 / A2 / 3 / B4"},
		{"kept totals", "name,n\na,1\nb,2\nTotal,3\n", "totals: keep", "name|n / a|1 / b|2 / Total|3"},
		{"a row that happens to add up", "id,n\n1,1\n2,2\n3,3\n", "", "id|n / 1|1 / 2|2 / 3|3"},
		{"a missing key", "id,n\n1,5\n2,6\n,7\n", "", "id|n / 1|5 / 2|6 / ~|7"},
		{"a missing number", "town,n\nOslo,n/a\nBern,1\nRiga,2\n", "", "town|n / Oslo|n/a / Bern|1 / Riga|2"},
		{"a word among figures", "name,mark\nAnn,absent\nBo,70\nCy,80\n", "", "name|mark / Ann|absent / Bo|70 / Cy|80"},
		{"one word twice", "n,a,b\nx,ill,ill\ny,1,2\nz,3,4\nw,5,6\n", "", "n|a|b / x|ill|ill / y|1|2 / z|3|4 / w|5|6"},
		{"letters among figures", "id,size\nA,m\n2,40\n3,42\n4,44\n", "", "id|size / A|m / 2|40 / 3|42 / 4|44"},
		{"words below the header", "id,n\nx,y\n1,2\n", "skip_below: 0", "id|n / x|y / 1|2"},
		{"a hash as a name", "#,town\n1,Oslo\n", "", "#|town / 1|Oslo"},
		{"composed only", "a\n\u1112\u1161\u11ab \u30ab\u3099 \u2126 \u0958 \uf900 e\u0301\n", "", "a / 한 ガ \u2126 \u0958 \uf900 é"},
		{
			"types and masks", "Id,Born On,sum\n007,01/02/2024,\"1,234\"\n",
			`types: {id: integer, born_on: date, sum: "decimal(8,2)"}, masks: {born_on: MM/dd/yyyy, sum: "#,##0"}`,
			"Id|Born On|sum / 7|2024-01-02|1234.00",
		},
		{"settled by a later row", "d\n01/02/2024\n13/02/2024\n", "types: {d: date}", "d / 2024-02-01 / 2024-02-13"},
		{"zone", "t\n2024-01-31 09:00\n", "types: {t: timestamptz}, timezone: Europe/Oslo", "t / 2024-01-31 08:00:00+00"},
	} {
		t.Run(c.name, func(t *testing.T) { readText(t, c.content, c.options).wantTable(t, c.want) })
	}
}

func TestDoubtIsRefused(t *testing.T) {
	for _, c := range []struct{ name, content, options, place, says string }{
		{"empty", "", "", "a.csv", "the file is empty"},
		{"blank", "\ufeff\n \n", "", "a.csv", "empty but for blank lines"},
		{"all skipped", "a\n", "skip: 5", "a.csv", "no rows after line 5"},
		{"too many", "a,b\n1,2\n3,4,5\n6,7\n", "", "line 3", "has 3 fields where 2 are expected"},
		{"too few", "a,b\n\"x\ny\",2\n3\n", "", "line 4", "set the option footer to 1"},
		{"shifted into an empty field", "id,name,town\n1,Ann,Oslo\n2,Doe, Jo,\n", "", "line 3", "has 4 fields"},
		{"short before a trailing separator", "id,name,town,\n1,Ann,Oslo,\n2,Oslo,\n", "", "line 3", "has 2 fields where 3"},
		{"a lone trailing separator", "a,b,c\n1,a,b\n2,c,d,\n", "", `"2,c,d,"`, `ends in a ","`},
		{"a trailer", "id,name\n1,a\n2,b\nTRAILER,2\n", "", "line 4", "footer to 1 to drop it, or totals to keep"},
		{"a count of rows", "id\n1\n(1 row)\n", "", "line 3", "may be a trailer"},
		{"a trailer above a footer", "id\n1\n2\nEND\nbye\n", "footer: 1", "line 4", "footer to 2"},
		{"short header", "id,name\n1,a,x\n2,b,y\n", "", "line 2", "has 3 fields where 2"},
		{"commas in one column", "name\nDoe, Jo\nRoe, Al\n", "", "line 1", "set the option separator"},
		{"decimal commas in one column", "sum\n1,5\n2,5\n", "", "line 2", "has 2 fields where 1"},
		{"two separators", "a;b,c\n1;2,5\n", "", "a.csv", "option separator"},
		{"unclosed quote", "a,b\n1,2\n3,\"x\n4,5\n", "", "line 3", "never closed"},
		{"stray quote", "a,b\n1,\"x\n2,\"y\"\n", "", "line 2", "the next one, on line 3"},
		{"text after a quote", "a,b\n1,\"x\" y\n", "", "line 2", "quote to none"},
		{"not UTF-8", "a,b\r\n1,2\r\n3,K\xf6ln\r\n", "", "line 3", "option encoding"},
		{"cut inside a character", "a\nK\xc3", "", "line 2", "not UTF-8"},
		{"wrong encoding", "a\n\x81\n", "encoding: shift_jis", "line 2", "mean nothing in the file's encoding"},
		{"NUL", "a,b\n1,x\x00\n", "", "line 2", "NUL"},
		{"workbook", "PK\x03\x04\x14\x00", "", "a.csv", "spreadsheet"},
		{"no header", "1,Oslo\n2,Bern\n", "", "line 1", "header to false"},
		{"two headers", "Who,,Sums,\nid,name,in,out\n1,a,2,3\n", "", "line 1", "skip to 1"},
		{"uncertain title", "People,\nname,town\nAnn,Oslo\n", "", "line 1", "skip to 1"},
		{"unnamed column", "id,,town\n1,a,Oslo\n", "", "line 1", "unnamed"},
		{"units", "town,area,height\nname,km2,m\nOslo,4,1\nBern,5,2\n", "", "line 2", "skip_below to 1"},
		{"a second header", "town,area,height\nOrt,Fläche,Höhe\nOslo,4,1\nBern,5,2\nRom,6,3\n", "types: {area: integer}", "line 2", "skip_below to 1"},
		{"dashes for units", "id,town,size\n,,-\n1,Oslo,70\n", "", "line 2", "skip_below"},
		{"wrong totals", "name,n\na,1\nb,2\nTotal,4\n", "", "line 4", "totals to drop"},
		{"totals above a note", "id,name,n\n1,a,1\nTOTAL,,1\n2,b,2\n", "", "line 3", "looks like totals"},
		{"totals with words", "id,name,town,n\n1,a,b,1\nTotal,all,,1\n", "", "line 3", "looks like totals"},
		{"totals without a word", "id,name,n\n1,a,1.5\n2,b,2\n,,3.5\n", "", "line 4", "looks like totals"},
		{"totals named in a later column", "n,town,name\n1,a,b\n5,c,d\n6,,Total\n", "", "line 4", "looks like totals"},
		{"a company ranked third", "name,rank\nShell,1\nBP,2\nTotal,3\n", "", "line 4", "looks like totals"},
		{"header in another order", "a,b\nx,y\nb,a\ny,x\n", "", "line 3", "header of another file"},
		{"bad value", "a,n\nx,1\ny,1.9\n", "types: {n: integer}", "a.csv line 3, column n", `"1.9" is not a whole number`},
		{"likely decimal comma", "a;n\nx;1.234\n", "types: {n: decimal}", "line 2, column n", "masks"},
		{"unknown field", "name\nx\n", "types: {namex: text}", "pipeline.yaml line 2", "Did you mean name?"},
		{"unknown type", "a\n", "types: {a: intger}", "pipeline.yaml line 2", "Did you mean integer?"},
		{"bad mask", "a\n", "masks: {a: dd/mm/yyyy}", "pipeline.yaml line 2", "months are MM"},
		{"unknown encoding", "a\n", "encoding: ansi", "pipeline.yaml line 2", "windows-1252"},
		{"a quote in the separator", "a\n", `separator: '","'`, "pipeline.yaml line 2", "quote cannot be a part"},
		{"names beside a header", "a\n", "names: [b]", "pipeline.yaml line 2", "header to false"},
		{"too wide", strings.Repeat("a,", 5000) + "a\n", "separator: ','", "line 1", "limit of 4096 fields"},
	} {
		t.Run(c.name, func(t *testing.T) { readText(t, c.content, c.options).wantError(t, c.place, c.says) })
	}
}
