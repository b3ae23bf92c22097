//go:build !linux

package main

import "os"

// peakMemory is zero, for unknown: other systems count it in other ways.
func peakMemory(*os.ProcessState) int64 { return 0 }

func hardwareDetails() string { return "" }

func forgetOwnPeak() {}
