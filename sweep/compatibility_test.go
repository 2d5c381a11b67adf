package sweep_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sweep/sweep/sweep"
)

// If an id moves, every stored result stops being reused. Only a solver's new version may do that.
func TestGoldenRunIDs(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"a.csv": "x,y\n1,2\n2,5\n4,3\n", "in.txt": "input\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for text, want := range map[string]string{
		"grid: {r: 0.5, nu: 0.75, n: 1e5, schedule: single}":                     "a58374c5d7ec6ad5922e400a",
		"{solver: exact, grid: {r: 2, nu: 1, n: 1e18, schedule: minibatch}}":     "091aa388d7a75f0261bd26f9",
		"grid: {data: a.csv, target: y, features: 4}":                            "57165cb6908d3fad6165e78f",
		"{solver: descent, grid: {data: a.csv, target: y, T: 9}}":                "167b2b959a8dd6d928f26738",
		"{command: [go, '{x}'], inputs: [in.txt], grid: {x: [[1e-7, é, true]]}}": "9bbca64d7fc3dac98ebfbd80",
	} {
		spec, err := sweep.Load(sweep.Source{File: filepath.Join(dir, "a.yaml"), Text: text})
		if err != nil {
			t.Fatal(err)
		}
		if _, points, err := spec.Preview(t.Context(), 1); err != nil || points[0].RunID != want {
			t.Errorf("%s: got %v, %v", text, points, err)
		}
	}
}

// exportedAPI lists each exported declaration, field and interface method on a line of its own.
func exportedAPI(t *testing.T) (lines []string) {
	for _, dir := range []string{"reports", "solver", "sweep"} {
		paths, _ := filepath.Glob(filepath.Join("..", dir, "*.go"))
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			ast.FileExports(file)
			ast.Inspect(file, func(node ast.Node) bool {
				declared := declarations(node)
				for _, line := range declared {
					lines = append(lines, dir+": "+line)
				}
				return declared == nil
			})
		}
	}
	slices.Sort(lines)
	return lines
}

func declarations(node ast.Node) (lines []string) {
	members := func(owner string, fields *ast.FieldList) {
		for _, field := range fields.List {
			for _, name := range field.Names {
				lines = append(lines, owner+"."+name.Name+" "+types.ExprString(field.Type))
			}
		}
	}
	switch node := node.(type) {
	case *ast.FuncDecl:
		owner := ""
		if node.Recv != nil {
			if owner = types.ExprString(node.Recv.List[0].Type) + "."; !ast.IsExported(strings.TrimPrefix(owner, "*")) {
				return []string{}
			}
		}
		return []string{owner + node.Name.Name + " " + types.ExprString(node.Type)}
	case *ast.ValueSpec:
		return []string{node.Names[0].Name + " = " + types.ExprString(node.Values[0])}
	case *ast.TypeSpec:
		switch kind := node.Type.(type) {
		case *ast.StructType:
			members(node.Name.Name, kind.Fields)
		case *ast.InterfaceType:
			members(node.Name.Name, kind.Methods)
		case *ast.SelectorExpr: // opaque
		default:
			return []string{"type " + node.Name.Name + " " + types.ExprString(kind)}
		}
		return append(lines, "type "+node.Name.Name)
	}
	return nil
}

func TestExportedAPIMeetsItsRecord(t *testing.T) {
	text, _ := os.ReadFile("testdata/api.txt")
	recorded, current := strings.Split(strings.TrimSpace(string(text)), "\n"), exportedAPI(t)
	for _, line := range recorded {
		if !slices.Contains(current, line) {
			t.Errorf("promised, but gone: %s", line)
		}
	}
	for _, line := range current {
		if !slices.Contains(recorded, line) {
			t.Errorf("to promise this for good, add it to testdata/api.txt: %s", line)
		}
	}
}
