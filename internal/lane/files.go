package lane

import (
	"fmt"
	"go/format"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/printer"
)

// A Definition is a kernel, ready to be written out.
type Definition struct {
	name, comment string
	args          reflect.Type
	describe      func(*Kernel, Place)
}

// Define names a kernel that takes a pointer to an Args. The comment continues a sentence that starts with the name.
// The description runs once for each target.
func Define[Args any](name, comment string, describe func(k *Kernel, args Place)) Definition {
	return Definition{name, comment, reflect.TypeFor[Args](), describe}
}

func (d Definition) record(t target) *Kernel {
	k := &Kernel{target: t, ways: 1}
	k.args = k.node(pointer)
	k.args.uniform = true
	d.describe(k, Place{k: k, kind: d.args, base: k.args})
	k.prune()
	return k
}

func (d Definition) function(t target) string {
	return strings.ToLower(d.name[:1]) + d.name[1:] + t.name
}

// padding would be a sixth of the assembly.
var padding = regexp.MustCompile(`  +`)

// Files returns, by name, the three source files of a group of kernels. Each kernel becomes a variable of the type
// Kernel[Args]. The package has to declare that, as an array of the portable, AVX2 and AVX-512 functions, and the
// function choose(condition, yes, no).
func Files(pkg, group string, kernels ...Definition) (map[string][]byte, error) {
	var portables, stubs, fills strings.Builder
	assembly, data := ir.NewFile(), newDataSection()
	assembly.Includes = []string{"textflag.h"}
	assembly.AddSection(data.global)
	imports := map[string]bool{"math": true}
	for _, d := range kernels {
		imports[d.args.PkgPath()] = true
		fmt.Fprintf(&portables, "// %s %s\nvar %[1]s = Kernel[%[3]v]{%[4]s}\n\nfunc %[4]s(args *%[3]v) {\n%[5]s}\n\n",
			d.name, d.comment, d.args, d.function(portable), d.record(portable).goBody())
		for i, t := range []target{avx2, avx512} {
			assembly.AddSection(d.record(t).assemble(data).function(d.function(t)))
			fmt.Fprintf(&stubs, "//go:noescape\nfunc %s(args *%v)\n\n", d.function(t), d.args)
			fmt.Fprintf(&fills, "%s[%d] = %s\n", d.name, i+1, d.function(t))
		}
	}
	config := printer.Config{Name: "lane"}
	text, err := printer.NewGoAsm(config).Print(assembly)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{group + "_amd64.s": padding.ReplaceAll(text, []byte(" "))}
	for name, body := range map[string]string{
		group + ".go":       portables.String(),
		group + "_amd64.go": stubs.String() + "func init() {\n" + fills.String() + "}\n",
	} {
		head := fmt.Sprintf("// %s\n\npackage %s\n\n", config.GeneratedWarning(), pkg)
		for _, name := range slices.Sorted(maps.Keys(imports)) {
			if strings.Contains(body, path.Base(name)+".") {
				head += fmt.Sprintf("import %q\n", name)
			}
		}
		if files[name], err = format.Source([]byte(head + "\n" + body)); err != nil {
			return nil, fmt.Errorf("formatting %s: %w", name, err)
		}
	}
	return files, nil
}
