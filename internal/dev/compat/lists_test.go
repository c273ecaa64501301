package compat

import (
	"encoding"
	"flag"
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

// promises returns the lines of a list in testdata.
func promises(t *testing.T, name string) []string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if !*update {
		scenario.Must(t, err)
	}
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
}

// missing returns the lines of want that got lacks.
func missing(want, got []string) []string {
	return slices.DeleteFunc(slices.Clone(want), func(line string) bool { return slices.Contains(got, line) })
}

// golden compares a list with the one that was promised.
func golden(t *testing.T, name string, got []string) {
	t.Helper()
	slices.Sort(got)
	got = slices.Compact(got)
	file := filepath.Join("testdata", name)
	promised := promises(t, name)
	for _, line := range missing(promised, got) {
		t.Errorf("%s promises what is gone: %s", file, line)
	}
	if *update && !t.Failed() {
		scenario.Must(t, os.WriteFile(file, []byte(strings.Join(got, "\n")+"\n"), 0o666))
		return
	}
	for _, line := range missing(got, promised) {
		t.Errorf("%s lacks this; run with -update if it is meant to last: %s", file, line)
	}
}

// TestCommandLine reads the help, which a test of the command holds to the parser.
func TestCommandLine(t *testing.T) {
	help, err := os.ReadFile(filepath.Join(scenario.Root, "cmd", "pgorefresh", "doc.go"))
	scenario.Must(t, err)
	var words []string
	for _, m := range regexp.MustCompile(`(?m)^\t(?:pgorefresh \[?([a-z]+)|(-[\w-]+))`).FindAllStringSubmatch(string(help), -1) {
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
	walk("diff", reflect.TypeFor[report.FileDiff]())
	golden(t, "json.txt", fields)
}
