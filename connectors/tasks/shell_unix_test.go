//go:build unix

package tasks_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestValuesReachACommandAsText(t *testing.T) {
	const value = "a b'; touch made; $(touch made) `touch made` \"*\"\n-n"
	for _, task := range []string{
		`shell: printf %s "${v}" > out`,
		`shell: printf %s "$V" > out`,
		`shell: {command: 'printf %s "$1" > out', args: ["${v}"]}`,
		`shell: {command: '> out printf %s', args: ["${v}"]}`,
		`shell: {command: 'printf %s "$OTHER" > out', env: {OTHER: "${v}"}}`,
		`shell: {program: bin/tool, args: ["${v}"]}`,
	} {
		const tool = "bin/tool=#!/bin/sh\nprintf %s \"$1\" > out"
		b := newBench(t, tool)
		b.Setup.Params = map[string]string{"v": value}
		b.run("- " + task)
		b.holds(tool + " out=" + value)
	}
}

func TestShellFailures(t *testing.T) {
	b := newBench(t)
	b.run("- shell: |\n    echo one; echo two >&2\n    false\n    touch later", "exit status 1", "one\n  two")
	b.run(`- shell: touch "x$misspelt"`, "misspelt")
	b.run("- shell: {program: no-such-program}", "cannot be started")
	b.run("- {shell: 'true', dir: nowhere}", "cannot be started", "nowhere")
	b.holds("")
	b.run("- {shell: 'printf x >> bad; exit 3', retries: 2}", "exit status 3")
	b.run("- {shell: 'printf x >> busy; exit 75', retries: 2}", "exit status 75")
	b.run("- {shell: 'printf x >> own; test $(cat own) = xx', retries: 5, retry_on: 1}")
	b.Setup.Params = map[string]string{"path": "not/a/search/path"}
	b.run(`- shell: test "$PATH" != "$path"`)
	b.Run.DryRun = true
	b.run(`- shell: touch "dry$path"`)
	if b.holds("bad=x busy=xxx own=xx"); !strings.Contains(b.log.String(), "msg=two task=shell") {
		t.Errorf("the log has:\n%s", &b.log)
	}
}

func TestATimeoutEndsTheChildrenToo(t *testing.T) {
	b := newBench(t)
	pipe := filepath.Join(b.dir, "pipe")
	check(t, syscall.Mkfifo(pipe, 0o600))
	// A read ends only once every process that has the pipe open is gone.
	ended := make(chan string)
	go func() {
		reader, _ := os.Open(pipe)
		text, _ := io.ReadAll(reader)
		ended <- string(text)
	}()
	b.run(`- {timeout: 1s, shell: "exec > pipe 2>&1; (trap '' TERM; echo up; sleep 20; echo survived) & wait"}`, "timed out after 1s")
	if text := <-ended; text != "up\n" {
		t.Errorf("the child wrote %q", text)
	}
}
