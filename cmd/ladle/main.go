// Command ladle loads files and tables into a star schema and keeps the history of its dimensions.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/ladle-etl/ladle/cmd/internal/cli"
)

func main() {
	// A large heap is mostly fingerprints, without pointers: collecting it often costs
	// little. A small one would be collected for every few batches, but for the ballast,
	// which is never touched and so takes no memory.
	debug.SetGCPercent(30)
	ballast := make([]byte, 48<<20)
	// A reader that leaves, as head does, must not kill a load halfway. Were the signal
	// ignored, the programs that a job starts would ignore it too.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// The first signal rolls back. It also ends the handling, so that a second one kills.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	status := cli.Main(ctx, cli.ThisProcess())
	runtime.KeepAlive(ballast)
	os.Exit(status)
}
