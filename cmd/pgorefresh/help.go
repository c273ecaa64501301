package main

import (
	_ "embed"
	"regexp"
	"strings"
)

// This file takes the help from doc.go, so that it never differs from what go doc shows.

//go:embed doc.go
var doc string

// manual returns the package's documentation.
func manual() string {
	text, _, _ := strings.Cut(strings.ReplaceAll(doc, "\r", ""), "*/")
	return strings.TrimPrefix(text, "/*\n")
}

func (g *group) help() string {
	heading := "\n# " + g.heading + "\n"
	_, rest, _ := strings.Cut(manual(), heading)
	body, _, _ := strings.Cut(rest, "\n# ")
	return heading + body
}

// help returns the help for a subcommand, or the manual's first part for any other name.
func help(name string) string {
	s, ok := subcommands()[name]
	if !ok {
		overview, _, _ := strings.Cut(manual(), "\n# ")
		return overview
	}
	text := "Usage:\n\n" + regexp.MustCompile(`(?m)^\tpgorefresh \[?`+name+`\b.*\n`).FindString(manual())
	for _, g := range s.groups {
		text += g.help()
	}
	return text
}
