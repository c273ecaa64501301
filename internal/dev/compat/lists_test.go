package compat

import (
	"encoding"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/report"
)

var update = flag.Bool("update", false, "add what is new to the lists")

// golden compares a list with the one that was promised.
func golden(t *testing.T, name string, got []string) {
	t.Helper()
	slices.Sort(got)
	got = slices.Compact(got)
	file := filepath.Join("testdata", name)
	data, err := os.ReadFile(file)
	if !*update {
		scenario.Must(t, err)
	}
	promised := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range promised {
		if !slices.Contains(got, line) {
			t.Errorf("%s promises what is gone: %s", file, line)
		}
	}
	if *update && !t.Failed() {
		scenario.Must(t, os.WriteFile(file, []byte(strings.Join(got, "\n")+"\n"), 0o666))
		return
	}
	for _, line := range got {
		if !slices.Contains(promised, line) {
			t.Errorf("%s lacks this; run with -update if it is meant to last: %s", file, line)
		}
	}
}

func TestAPI(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(scenario.Root, "*", "*.go"))
	scenario.Must(t, err)
	var api []string
	for _, name := range files {
		if strings.HasSuffix(name, "_test.go") || strings.HasPrefix(filepath.Base(filepath.Dir(name)), "_") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		scenario.Must(t, err)
		ast.FileExports(file)
		for _, line := range exports(file) {
			api = append(api, file.Name.Name+": "+line)
		}
	}
	golden(t, "api.txt", api)
}

func exports(file *ast.File) (lines []string) {
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			receiver := ""
			if n.Recv != nil {
				receiver = types.ExprString(n.Recv.List[0].Type)
				if !token.IsExported(strings.TrimPrefix(receiver, "*")) {
					return false
				}
				receiver = "(" + receiver + ") "
			}
			lines = append(lines, "func "+receiver+n.Name.Name+strings.TrimPrefix(types.ExprString(n.Type), "func"))
			return false
		case *ast.ValueSpec:
			for _, name := range n.Names {
				lines = append(lines, "value "+name.Name)
			}
		case *ast.TypeSpec:
			fields, ok := n.Type.(*ast.StructType)
			if !ok {
				lines = append(lines, "type "+n.Name.Name+" "+types.ExprString(n.Type))
				return false
			}
			lines = append(lines, "type "+n.Name.Name+" struct")
			for _, field := range fields.Fields.List {
				names := field.Names
				if names == nil {
					names = []*ast.Ident{{Name: "embedded"}}
				}
				for _, name := range names {
					lines = append(lines, "field "+n.Name.Name+"."+name.Name+" "+types.ExprString(field.Type))
				}
			}
			return false
		}
		return true
	})
	return lines
}

func TestCommandLine(t *testing.T) {
	help, err := os.ReadFile(filepath.Join(scenario.Root, "cmd", "pgorefresh", "doc.go"))
	scenario.Must(t, err)
	var words []string
	for _, m := range regexp.MustCompile(`(?m)^\t(?:pgorefresh \[?([a-z]+)|(-[A-Za-z-]+))`).FindAllStringSubmatch(string(help), -1) {
		words = append(words, m[1]+m[2])
	}
	golden(t, "commandline.txt", words)
}

func TestJSONFields(t *testing.T) {
	var fields []string
	var walk func(path string, typ reflect.Type)
	walk = func(path string, typ reflect.Type) {
		switch {
		case typ.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
			fields = append(fields, path+" string")
		case typ.Kind() == reflect.Pointer:
			walk(path, typ.Elem())
		case typ.Kind() == reflect.Slice:
			walk(path+"[]", typ.Elem())
		case typ.Kind() != reflect.Struct:
			fields = append(fields, path+" "+typ.Kind().String())
		default:
			for field := range typ.Fields() {
				if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Anonymous && name == "" {
					walk(path, field.Type)
				} else if name != "-" && field.IsExported() {
					walk(path+"."+name, field.Type)
				}
			}
		}
	}
	walk("", reflect.TypeFor[report.Result]())
	golden(t, "json.txt", fields)
}
