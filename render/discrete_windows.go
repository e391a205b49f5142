//go:build !headless

package render

// A laptop with two GPUs starts OpenGL on the discrete one, where interop works, only for a program that exports these.

/*
__declspec(dllexport) unsigned long NvOptimusEnablement = 1;
__declspec(dllexport) int AmdPowerXpressRequestHighPerformance = 1;
*/
import "C"
