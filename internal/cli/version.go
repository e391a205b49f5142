package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

const release = "1.0.0"

// version returns the release, with the commit where the build knows it, and the platform.
func version() string {
	commit := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				commit = fmt.Sprintf("commit %.7s, ", setting.Value)
			}
		}
	}
	return fmt.Sprintf("%s (%s%s/%s)", release, commit, runtime.GOOS, runtime.GOARCH)
}
