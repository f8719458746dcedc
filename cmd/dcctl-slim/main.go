// Command dcctl-slim is dcctl without the local stack's servers, for workers and clients of a cluster.
package main

import (
	"os"

	"github.com/durableclause/durableclause/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], cli.Environment{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}))
}
