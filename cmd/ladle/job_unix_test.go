//go:build unix

package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAKilledJobLeavesNoLockAndNoChild(t *testing.T) {
	dir := t.TempDir()
	const text = "params: {wait: 20}\ntasks:\n- shell: exec > $out; echo up; sleep $wait; echo survived\n"
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "job.yaml"), []byte(text), 0o600), syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600)); err != nil {
		t.Fatal(err)
	}
	first := ladleIn(dir, "run", "job.yaml", "-p", "out=pipe")
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	pipe := must[*os.File](t)(os.Open(filepath.Join(dir, "pipe")))
	defer pipe.Close()
	must[int](t)(io.ReadFull(pipe, make([]byte, len("up\n"))))
	another := []string{"run", "job.yaml", "-p", "out=file", "-p", "wait=0"}
	second := ladleIn(dir, another...)
	if said, _ := second.CombinedOutput(); second.ProcessState.ExitCode() != 1 || !strings.Contains(string(said), "is running already") {
		t.Errorf("a second run ended with %v: %s", second.ProcessState, said)
	}
	_, _ = first.Process.Kill(), first.Wait()
	if rest := must[[]byte](t)(io.ReadAll(pipe)); len(rest) > 0 {
		t.Errorf("the command went on: %s", rest)
	}
	must[[]byte](t)(ladleIn(dir, another...).Output())
}
