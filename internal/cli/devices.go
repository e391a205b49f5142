package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"cardioid/cuda"
	"cardioid/internal/cpu"
)

func devicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "devices",
		Short:   "List the CPU and the GPUs",
		Long:    "List the CPU and each CUDA card with its properties. The first word of each is what --device takes.",
		Example: "  cardioid devices",
		Args:    arguments(0, 0),
		Run: func(cmd *cobra.Command, _ []string) {
			host := cpu.New().Info()
			fmt.Fprintf(cmd.OutOrStdout(), "%-7s %s\n", host.ID, host.Name)
			cards, err := cuda.List()
			if err != nil {
				fmt.Fprintln(cmd.ErrOrStderr(), "cardioid: no GPU:", err)
			}
			for _, card := range cards {
				printCard(cmd.OutOrStdout(), card)
			}
		},
	}
}

func printCard(w io.Writer, p cuda.Properties) {
	line := func(label, format string, args ...any) {
		fmt.Fprintf(w, "        %-19s %s\n", label, fmt.Sprintf(format, args...))
	}
	fmt.Fprintf(w, "%-7s %s\n", p.Info().ID, p.Name)
	line("compute capability", "%d.%d", p.Major, p.Minor)
	line("driver", "CUDA %d.%d", p.DriverVersion/1000, p.DriverVersion%1000/10)
	line("multiprocessors", "%d, each holding %d threads in warps of %d", p.Multiprocessors, p.ThreadsPerMultiprocessor, p.WarpSize)
	line("memory", "%.1f GiB", float64(p.Memory)/(1<<30))
	line("largest block", "%d threads; %d in x, %d in y", p.ThreadsPerBlock, p.MaxBlock.X, p.MaxBlock.Y)
	line("largest grid", "%d blocks in x, %d in y", p.MaxGrid.X, p.MaxGrid.Y)
	line("float64 ratio", "1/%d of float32's speed", p.Float64Ratio)
	line("watchdog", "%s", map[bool]string{true: "on: a display limits how long a launch may run", false: "off"}[p.Watchdog])
}
