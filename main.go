// Cardioid is a real-time fractal explorer for CUDA cards and CPUs.
package main

import (
	"os"
	"runtime"

	"cardioid/internal/cli"
)

// GLFW works only on the thread that the process started on.
func init() { runtime.LockOSThread() }

func main() { os.Exit(cli.Run(os.Args[1:], os.Stdout, os.Stderr)) }
