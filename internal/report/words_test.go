package report

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/match"
)

// declaredReasons reads the constants from source, since nothing else lists them.
func declaredReasons(t *testing.T) (reasons []match.Reason) {
	files, err := filepath.Glob(filepath.Join(scenario.Root, "match", "*.go"))
	scenario.Must(t, err)
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		scenario.Must(t, err)
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.ValueSpec)
			if !ok {
				continue
			}
			if typ, ok := spec.Type.(*ast.Ident); !ok || typ.Name != "Reason" {
				continue
			}
			for _, value := range spec.Values {
				if literal, ok := value.(*ast.BasicLit); ok {
					text, err := strconv.Unquote(literal.Value)
					scenario.Must(t, err)
					reasons = append(reasons, match.Reason(text))
				}
			}
		}
	}
	return reasons
}

func TestEveryReasonHasWords(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(scenario.Root, "docs", "json.md"))
	scenario.Must(t, err)
	reasons := declaredReasons(t)
	if len(reasons) != len(reasonMeanings) {
		t.Errorf("package match has %d reasons, and %d have words", len(reasons), len(reasonMeanings))
	}
	for _, reason := range reasons {
		if reasonMeanings[reason] == "" {
			t.Errorf("reason %q has no words", reason)
		}
		if !strings.Contains(string(manual), "`"+string(reason)+"`") {
			t.Errorf("reason %q is not in docs/json.md", reason)
		}
	}
}

func TestOneFigureIfItDoesNotMove(t *testing.T) {
	r := sample(unquoted)
	r.Before = r.After
	contains(t, printed(Printer{}, func(p Printer) { p.Summary(r) }), " 90.0% of the profile matches today's code (")
	contains(t, written(t, asMarkdown, r), "Quality: 90.0% of the profile matches today's code (")
}
