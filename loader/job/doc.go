// Package job runs job files: tasks that wait for each other, with retries, timeouts and
// a journal from which a failed run is resumed.
//
// A [Source] fetches a file and a [Registry] reads it as a [Document]. [Check] finds its
// mistakes and those of the files that it runs; [Run] checks it, runs it and gives a [Report].
//
// The tasks here need no I/O. The others reach the package through the registry.
package job
