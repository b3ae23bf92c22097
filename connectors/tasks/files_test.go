package tasks_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestFileTasks(t *testing.T) {
	const before = "in/a.csv=A in/b.CSV=B in/deep/a.csv=D old/a.csv=O"
	for _, c := range []struct{ task, after, fault string }{
		{"move_files: {path: in/*.csv, to: new}", "in/deep/a.csv=D new/a.csv=A new/b.CSV=B old/a.csv=O", ""},
		{"move_files: {path: in/**/*.csv, to: new}", "new/a.csv=A new/b.CSV=B new/deep/a.csv=D old/a.csv=O", ""},
		{"move_files: {path: in/a.csv, to: in/z.txt}", "in/b.CSV=B in/deep/a.csv=D in/z.txt=A old/a.csv=O", ""},
		{"move_files: {path: in/a.csv, to: new}", "in/b.CSV=B in/deep/a.csv=D new/a.csv=A old/a.csv=O", ""},
		{"move_files: {path: in/a*.csv, to: new.d}", "in/b.CSV=B in/deep/a.csv=D new.d/a.csv=A old/a.csv=O", ""},
		{"move_files: {path: in, pattern: 'a.*', to: new.d}", "in/b.CSV=B in/deep/a.csv=D new.d/a.csv=A old/a.csv=O", ""},
		{"move_files: {path: [in/b.CSV, in/a.csv], to: old}", before, "exists already"},
		{"move_files: {path: in/*.csv, to: old, if_exists: keep}", "in/a.csv=A in/deep/a.csv=D old/a.csv=O old/b.CSV=B", ""},
		{"move_files: {path: in/a.csv, to: old, if_exists: replace}", "in/b.CSV=B in/deep/a.csv=D old/a.csv=A", ""},
		{"move_files: {path: [in/a.csv, in/deep/a.csv], to: old, if_exists: number}", "in/b.CSV=B old/a.csv=O old/a_2.csv=A old/a_3.csv=D", ""},
		{"move_files: {path: [in/a.csv, in/deep/a.csv], to: new, if_exists: replace}", before, "would both become"},
		{"move_files: {path: in/a.csv, to: in/, if_exists: replace}", before, "one of the files to move"},
		{"move_files: {path: in/deep, to: new}", before, "is a folder"},
		{"move_files: {path: in/*.txt, to: new}", before, "no file matches"},
		{"move_files: {path: in/*.txt, to: new, optional: true}", before, ""},
		{"copy_files: {path: in/a.csv, to: z.d/}", before + " z.d/a.csv=A", ""},
		{"delete_files: [in/*.csv, gone.txt]", "in/deep/a.csv=D old/a.csv=O", ""},
		{"delete_files: {path: in/**, exclude: 'b.*'}", "in/b.CSV=B old/a.csv=O", ""},
		{"delete_files: {path: in/**, older_than: 1h}", before, ""},
		{"delete_files: [old/a.csv, in]", before, "is a folder"},
		{"delete_files: {path: in, folders: true}", "old/a.csv=O", ""},
		{"delete_files: {path: in/.., folders: true}", before, "holds the job itself"},
		{"file_exists: /*.no-such-extension", before, "searches the root folder"},
		{"create_file: {path: z/done, text: ok}", before + " z/done=ok", ""},
		{"create_file: old/a.csv", before, "exists already"},
		{"create_folder: {path: in, if_exists: fail}", before, "exists already"},
		{"create_folder: in/a.csv", before, "in/a.csv"},
		{"file_exists: [in/*.csv, old]", before, ""},
		{"file_exists: [in/*.csv, in/*.txt]", before, "there is no file"},
		{"zip: {path: [in/a.csv, old/a.csv], to: z.zip}", before, "one name in the archive"},
		{"unzip: {path: in/a.csv, to: z}", before, "no whole zip archive"},
	} {
		t.Run(c.task, func(t *testing.T) {
			b := newBench(t, strings.Fields(before)...)
			b.Run.DryRun = true
			_, _ = b.start(t.Context(), "- "+c.task)
			b.holds(before)
			b.Run.DryRun = false
			b.run("- "+c.task, strings.FieldsFunc(filepath.FromSlash(c.fault), func(r rune) bool { return r == '\n' })...)
			b.holds(c.after)
		})
	}
}

func TestAnInterruptedCopyOrMoveCanBeRepeated(t *testing.T) {
	b := newBench(t, "in/a=A", "in/b=B", "out/a=A")
	b.run("- copy_files: {path: in/*, to: out}\n- move_files: {path: in/*, to: out}")
	b.holds("out/a=A out/b=B")
}

func TestATaskForEachFile(t *testing.T) {
	b := newBench(t, "in/a b.csv=AA", "in/[x].csv=B")
	b.run("- file_exists: in/*.csv\n- {for_each: file_exists, move_files: {path: '${path}', to: 'out/${size} ${name}'}}")
	b.holds("out/1 [x].csv=B out/2 a b.csv=AA")
}

func TestZipAndUnzip(t *testing.T) {
	b := newBench(t, "in/å.csv=A", "in/deep/b.csv=B")
	then := time.Date(2020, 1, 2, 3, 4, 6, 0, time.UTC)
	check(t, os.Chtimes(filepath.Join(b.dir, "in/å.csv"), then, then))
	for range 2 {
		b.run("- zip: {path: in, to: in/all.zip}\n- unzip: {path: in/*.zip, to: out}")
	}
	b.holds("in/all.zip in/deep/b.csv=B in/å.csv=A out/in/deep/b.csv=B out/in/å.csv=A")
	if info, err := os.Stat(filepath.Join(b.dir, "out/in/å.csv")); err != nil || !info.ModTime().Equal(then) {
		t.Errorf("%v, %v", info, err)
	}
}

func TestArchivesAsOthersMakeThem(t *testing.T) {
	link := zip.FileHeader{Name: "link"}
	link.SetMode(fs.ModeSymlink | 0o777)
	for _, c := range []struct {
		member       zip.FileHeader
		after, fault string
	}{
		{zip.FileHeader{Name: `dir\b`}, " out/dir/b= out/good=", ""},
		{zip.FileHeader{Name: "\x84.csv", NonUTF8: true}, " out/good= out/ä.csv=", ""},
		{zip.FileHeader{Name: "__MACOSX/._good"}, " out/good=", ""},
		{zip.FileHeader{Name: "../b"}, "", "outside the folder"},
		{zip.FileHeader{Name: `..\b`}, "", "outside the folder"},
		{link, "", "is a link"},
		{zip.FileHeader{Name: "good"}, "", "would both become"},
		{zip.FileHeader{Name: "b", Flags: 1}, "", "password"},
		{zip.FileHeader{Name: "b", UncompressedSize64: 1 << 40}, "", "past the limit"},
		{zip.FileHeader{Name: "b", CRC32: 7}, " out/good=", "checksum"},
	} {
		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		for _, header := range []zip.FileHeader{{Name: "good"}, c.member} {
			_, err := archive.CreateRaw(&header)
			check(t, err)
		}
		check(t, archive.Close())
		b := newBench(t, "a.zip="+packed.String())
		b.run("- unzip: {path: a.zip, to: out}", strings.FieldsFunc(c.fault, func(r rune) bool { return r == '\n' })...)
		b.holds("a.zip" + c.after)
	}
}

func TestWaitForFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t)
		started := time.Now()
		if b.run("- wait_for_file: in/*.csv", "timed out after 1h", "there is no file"); time.Since(started) != time.Hour {
			t.Errorf("waited %s", time.Since(started))
		}
		go func() {
			for size := range 5 {
				time.Sleep(2500 * time.Millisecond)
				b.write("in/a.csv=" + strings.Repeat("x", size))
			}
		}()
		b.run("- wait_for_file: in/*.csv\n- copy_files: {path: in/a.csv, to: seen.csv}")
		b.holds("in/a.csv=xxxx seen.csv=xxxx")
	})
}
