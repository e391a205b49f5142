package cli_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"cardioid/internal/cli"
)

// programVariable makes the test binary act as the program.
const programVariable = "CARDIOID_TEST_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(programVariable) != "" {
		os.Exit(cli.Run(os.Args[1:], os.Stdout, os.Stderr))
	}
	m.Run()
}

// shell returns a command line in which $0 is the program. It is killed if it hangs.
func shell(t *testing.T, line string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	if testing.Short() {
		t.Skip("an emulated program cannot be started from the shell")
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "bash", "-c", line, self)
	cmd.Env, cmd.Dir = append(os.Environ(), programVariable+"=1"), t.TempDir()
	return cmd
}

func TestCtrlCEndsEveryCommandAndLeavesNothing(t *testing.T) {
	for _, words := range []string{
		"render --size 99999x99999 -o a.png", "render --center -1.9,0 --zoom 1e99999 -o a.png", "find --center 0.25,0 --zoom 1e3000 -o a.toml",
		"video --center 0,1 --zoom 1e900 -o a.y4m", "lab pattern waves --size 99999x99999 -o a.png", "bench --device cpu",
		// Nobody is at the other end of these.
		"render --size 999x999 --format ppm -o -", "video --size 320x180 -o -", "render -o pipe.ppm", "convert pipe.ppm",
		"convert --palette pipe.ppm", "lab gray pipe.ppm -o a.pgm",
	} {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			var stderr bytes.Buffer
			cmd := shell(t, `mkfifo pipe.ppm; exec "$0" `+words)
			cmd.Stderr = &stderr
			if _, err := cmd.StdoutPipe(); err != nil {
				t.Fatal(err)
			}
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			// A signal that comes before the program is ready for it ends it too.
			defer time.AfterFunc(700*time.Millisecond, func() { _ = cmd.Process.Signal(os.Interrupt) }).Stop()
			err := cmd.Wait()
			early := cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGINT
			if !early && (cmd.ProcessState.ExitCode() != 1 || !strings.HasSuffix(stderr.String(), "cardioid: interrupted\n")) {
				t.Errorf("%v: %s", err, &stderr)
			}
			left, _ := os.ReadDir(cmd.Dir)
			for _, entry := range left {
				if entry.Name() != "pipe.ppm" && !strings.HasSuffix(entry.Name(), ".parts") {
					t.Errorf("%s is left", entry.Name())
				}
			}
		})
	}
}

func TestInputBeyondALimitIsRefusedInAGigabyte(t *testing.T) {
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector reserves far more")
	}
	const longNumber = `printf "Re: 0."; head -c 15000000 /dev/zero | tr "\0" 1; printf "\nIm: 0\nZoom: 1\n"`
	for words, want := range map[string]struct {
		status int
		says   string
	}{
		"render --size 64x36 --device cpu --stats -o a.png": {0, "total_s"},
		"render --size 100001x100000 -o a.png":              {2, "100000"},
		"render --zoom 1e999999999 -o a.png":                {2, "250000"},
		"render --center 1e-999999999,0 -o a.png":           {2, "250000"},
		"video --seconds 1e9 -o a.y4m":                      {2, "10000000"},
		"convert /dev/zero":                                 {1, "16 MB"},
		"convert <(" + longNumber + ")":                     {1, "250000"},
		"lab gray <(echo P6 99999 99999 255) -o a.pgm":      {1, "99999"},
	} {
		cmd := shell(t, `ulimit -v 1000000; GOMAXPROCS=2 exec "$0" `+words)
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != want.status || bytes.Count(out, []byte("\n")) != 1 || !bytes.Contains(out, []byte(want.says)) {
			t.Errorf("%s: %v: %.300s", words, cmd.ProcessState, out)
		}
	}
}

func TestAFullDiskKeepsTheOldFile(t *testing.T) {
	for _, words := range []string{
		"render --size 99x99 -o old.png", "render --size 99x99 -o old.exr", "convert -o old.map", "lab pattern waves --size 99x99 -o old.ppm",
		"video --size 64x36 --seconds 0.1 -o old.y4m",
	} {
		_, old, _ := strings.Cut(words, " -o ")
		cmd := shell(t, "echo old >"+old+`; (ulimit -f 1; "$0" `+words+"); echo status $?; ls -A; cat "+old)
		if out, _ := cmd.CombinedOutput(); !bytes.HasSuffix(out, []byte("file too large\nstatus 1\n"+old+"\nold\n")) {
			t.Errorf("%s: %s", words, out)
		}
	}
}
