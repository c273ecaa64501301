package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// compiled is the package that the compiler compiles when it is timed.
const compiled = "go/types"

// compilerArgs returns the arguments with which cmd/compile compiles that package. It leaves a file for them in dir.
func compilerArgs(ctx context.Context, dir string) ([]string, error) {
	files, err := goList(ctx, "-f={{range .GoFiles}}{{$.Dir}}/{{.}}\n{{end}}")
	if err != nil {
		return nil, err
	}
	imports, err := goList(ctx, "-export", "-deps", "-f={{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}")
	if err != nil {
		return nil, err
	}
	config := filepath.Join(dir, "importcfg")
	args := []string{"-p", compiled, "-std", "-importcfg", config, "-o", os.DevNull}
	return append(args, strings.Split(files, "\n")...), os.WriteFile(config, []byte(imports), 0o666)
}

func goList(ctx context.Context, flags ...string) (string, error) {
	out, err := exec.CommandContext(ctx, "go", append(append([]string{"list"}, flags...), compiled)...).Output()
	if err != nil {
		return "", fmt.Errorf("listing %s: %w", compiled, err)
	}
	return strings.TrimSpace(string(out)), nil
}
