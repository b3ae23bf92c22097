package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"syscall"
)

// peakMemory is the largest resident size of a finished process, in bytes.
func peakMemory(process *os.ProcessState) int64 {
	return process.SysUsage().(*syscall.Rusage).Maxrss * 1024
}

// hardwareDetails leaves out whatever the system does not tell.
func hardwareDetails() (details string) {
	processors, _ := os.ReadFile("/proc/cpuinfo")
	if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(processors); model != nil {
		details = " of " + string(model[1])
	}
	var system syscall.Sysinfo_t
	if syscall.Sysinfo(&system) == nil {
		details += fmt.Sprintf(", %.0f GiB", float64(system.Totalram)*float64(system.Unit)/(1<<30))
	}
	return details
}

// forgetOwnPeak is called before a process starts, as Linux counts its parent's peak memory as its own.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}
