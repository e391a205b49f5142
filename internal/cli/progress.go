package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"cardioid/internal/safefile"
)

// A meter shows the progress of one stage after another, if standard error is a terminal and the work takes a while.
// Any goroutines may use it at once.
type meter struct {
	terminal *os.File
	start    time.Time

	mutex sync.Mutex
	stage string
	bar   *progressbar.ProgressBar
}

const (
	meterDelay = 300 * time.Millisecond
	meterSteps = 1_000_000
)

func newMeter(cmd *cobra.Command) *meter {
	m := &meter{start: time.Now()}
	if file, ok := cmd.ErrOrStderr().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		m.terminal = file
	}
	return m
}

// show says that a share of a stage is done. The detail, which may be empty, follows the stage's name.
func (m *meter) show(stage, detail string, share float64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.terminal == nil {
		return
	}
	if stage != m.stage {
		m.erase()
		m.stage = stage
		m.bar = progressbar.NewOptions64(meterSteps,
			progressbar.OptionSetWriter(m), progressbar.OptionSetWidth(30), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetPredictTime(true))
	}
	m.bar.Describe(stage + detail)
	_ = m.bar.Set64(int64(min(share, 1) * (meterSteps - 1)))
}

// Write passes on what the bar draws, once the work has taken a while.
func (m *meter) Write(text []byte) (int, error) {
	if time.Since(m.start) < meterDelay {
		return len(text), nil
	}
	return m.terminal.Write(text)
}

// reference shows the progress of a reference orbit.
func (m *meter) reference(steps int64, share float64) {
	m.show("reference orbit", fmt.Sprintf(", step %d", steps), share)
}

// close removes the bar for good.
func (m *meter) close() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.erase()
	m.terminal = nil
}

func (m *meter) erase() {
	if m.bar != nil {
		_ = m.bar.Clear()
		m.bar = nil
	}
}

// reportWriter returns standard output, or standard error if one of the outputs has taken that.
func reportWriter(cmd *cobra.Command, outputs ...string) io.Writer {
	if slices.Contains(outputs, safefile.Stdout) {
		return cmd.ErrOrStderr()
	}
	return cmd.OutOrStdout()
}
