package cli_test

import (
	"strings"
	"testing"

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

func TestEveryFlagOfEveryCommandRefusesNonsense(t *testing.T) {
	t.Chdir(t.TempDir())
	needs := map[string]string{"render": " -o a.png", "video": " -o a.y4m", "gray": " in.ppm -o a.pgm", "pattern": " rings -o a.png"}
	takesAnyName := " output trace traces csv heatmap "
	for queue := append(cli.Command().Commands(), cli.Command()); len(queue) > 0; queue = queue[1:] {
		cmd := queue[0]
		if cmd.HasParent() {
			queue = append(queue, cmd.Commands()...)
		}
		line := strings.TrimPrefix(cmd.CommandPath(), "cardioid") + needs[cmd.Name()]
		refuses(t, line+" --nonsense", "--nonsense")
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(takesAnyName, " "+flag.Name+" ") {
				refuses(t, line+" --"+flag.Name+"=nonsense", "")
			}
		})
	}
}
