package cli_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"cardioid/internal/cli"
)

func refuses(t *testing.T, words, reason string) {
	t.Helper()
	r := ran(words)
	if r.status != 2 || r.stdout != "" || strings.Count(r.stderr, "\n") != 1 || !strings.Contains(r.stderr, reason) || strings.Contains(r.stderr, "strconv") {
		t.Errorf("%s: %+v, want one line with %q", words, r, reason)
	}
}

func TestWrongWordsGetOneClearLine(t *testing.T) {
	for words, reason := range map[string]string{
		"rendr": "did you mean render?", "rendr -o a.png": "did you mean render?", "help rendr": "no command", "completion csh": "bash",
		"completion bash x": "too many", "devices x": "too many", "find a b": `"b"`, "lab gray": "gray IN -o OUT",
		"render --mirror=maybe": "true or false", "render --bits 99999999999999999999": "too large",
		"bench --size 0x0": `--size "0x0"`, "bench flight -- --nope": "--nope",
	} {
		refuses(t, words, reason)
	}
}

func everyCommand() []*cobra.Command {
	all := []*cobra.Command{cli.Command()}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].Commands()...)
	}
	return all
}

func TestEveryHelpHasExamplesAndEachFlagOnce(t *testing.T) {
	for _, cmd := range everyCommand() {
		help := ran(strings.TrimPrefix(cmd.CommandPath(), "cardioid") + " --help").stdout
		if !strings.Contains(help, "Examples:\n  "+cmd.CommandPath()) {
			t.Errorf("%s has no example:\n%s", cmd.CommandPath(), help)
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if rows := regexp.MustCompile(`(?m)^  (    |-\w, )--`+flag.Name+" ").FindAllString(help, -1); len(rows) != 1 && !flag.Hidden {
				t.Errorf("%s lists --%s %d times", cmd.CommandPath(), flag.Name, len(rows))
			}
		})
	}
}

func TestShellsCompleteNamesAndFiles(t *testing.T) {
	// The last line is cobra's directive, of which 0 lets the shell try files.
	for words, want := range map[string]string{
		"place": ":0\n", "--palette em": "ember\n:0\n", "--palette maps/": ":0\n", "render --formula b": "burning-ship\nbuffalo\n:0\n",
		"video --path o": "orbit\n:0\n", "convert --format f": "f3.toml\n:0\n", "bench --device cp": "cpu\n:0\n",
	} {
		if got := ran("__complete " + words).stdout; got != want {
			t.Errorf("%s is completed as %q, want %q", words, got, want)
		}
	}
}

func TestEveryFlagOfEveryCommandRefusesNonsense(t *testing.T) {
	t.Chdir(t.TempDir())
	needs := map[string]string{"render": " -o a.png", "video": " -o a.y4m", "gray": " in.ppm -o a.pgm", "pattern": " rings -o a.png"}
	takesAnyName := " output trace traces csv heatmap "
	for _, cmd := range everyCommand() {
		line := strings.TrimPrefix(cmd.CommandPath(), "cardioid") + needs[cmd.Name()]
		refuses(t, line+" --nonsense", "--nonsense")
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(takesAnyName, " "+flag.Name+" ") {
				refuses(t, line+" --"+flag.Name+"=nonsense", "")
			}
		})
	}
}
