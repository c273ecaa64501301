package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/decisions"
	"github.com/pgorefresh/pgorefresh/internal/verify"
)

const decisionsFormat = "| %-10s | %15s | %6s | %9s | %23s | %6s | %9s |\n"

const (
	inline       = "inline"
	devirtualize = "devirtualize"
)

// A decision is one optimization, in the compiler's own spelling.
type decision struct{ kind, pkg, at, caller, callee string }

type decisionSet map[decision]bool

func (s decisionSet) count(kind string) (n int) {
	for d := range s {
		if d.kind == kind {
			n++
		}
	}
	return n
}

func (s decisionSet) without(other decisionSet) decisionSet {
	rest := maps.Clone(s)
	maps.DeleteFunc(rest, func(d decision, _ bool) bool { return other[d] })
	return rest
}

// share returns how many of s's decisions of a kind are in got too.
func (s decisionSet) share(got decisionSet, kind string) string {
	if s.count(kind) == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100-100*float64(s.without(got).count(kind))/float64(s.count(kind)))
}

func (e *evaluation) compareDecisions(ctx context.Context, pairs []pair, w io.Writer) error {
	printHeader(w, decisionsFormat, "Pair", "Fresh inlinings", "Stale", "Refreshed", "Fresh devirtualizations", "Stale", "Refreshed")
	var failures []error
	for _, p := range pairs {
		if err := e.decisionsRow(ctx, p, w); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", p.name, err))
		}
	}
	if failures == nil {
		fmt.Fprintln(w, "\npgorefresh verify agrees with the compiler's output on each pair.")
	}
	return errors.Join(failures...)
}

func (e *evaluation) decisionsRow(ctx context.Context, p pair, w io.Writer) error {
	out, flags, err := e.refresh(ctx, p)
	if err != nil {
		return err
	}
	var sets []decisionSet
	for _, profile := range []string{p.file("fresh.pprof"), p.file("old.pprof"), out} {
		// These are the flags of verify, which therefore finds its builds in the cache.
		cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-o", os.DevNull, "-pgo="+profile, "-gcflags=all="+decisions.Flags)
		cmd.Dir = p.file("new")
		messages, err := cmd.CombinedOutput()
		if err != nil {
			return fmt.Errorf("%s: %w", cmd, err)
		}
		sets = append(sets, readDecisions(string(messages)))
	}
	fresh, stale, got := sets[0], sets[1], sets[2]
	fmt.Fprintf(w, decisionsFormat, p.name,
		fmt.Sprint(fresh.count(inline)), fresh.share(stale, inline), fresh.share(got, inline),
		fmt.Sprint(fresh.count(devirtualize)), fresh.share(stale, devirtualize), fresh.share(got, devirtualize))

	cmd := exec.CommandContext(ctx, e.tool, append([]string{"verify", "-json"}, flags...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = e.empty, &stderr
	text, err := cmd.Output()
	var result struct{ Verify verify.Result }
	if err == nil {
		err = json.Unmarshal(text, &result)
	}
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return crossCheck(result.Verify, stale, got)
}

var (
	grant         = regexp.MustCompile(`^hot-budget check allows inlining for call (.+) \(cost \d+\) at ((.+:\d+):\d+|.+:\d+) in function (.+)$`)
	devirtualized = regexp.MustCompile(`^(.+?:\d+)(?::\d+)?: PGO devirtualizing .* to (.+)$`)
	noise         = regexp.MustCompile(`\r|#[\w+/=]{12}#`) // Go 1.27 marks copies of closures with a hash
	qualifier     = regexp.MustCompile(`^("[^"]*"|\w+)\.`)
)

// readDecisions reads the compiler's messages without package decisions, which
// verify uses, so that a fault in either shows as a difference.
func readDecisions(messages string) decisionSet {
	set, pkg := decisionSet{}, ""
	lines := strings.Split(noise.ReplaceAllString(messages, ""), "\n")
	for i, line := range lines {
		if name, ok := strings.CutPrefix(line, "# "); ok {
			pkg = name
		} else if m := grant.FindStringSubmatch(line); m != nil && i+1 < len(lines) {
			callee, inlined := strings.CutPrefix(lines[i+1], m[2]+": inlining call to ")
			if inlined && strings.HasSuffix(m[1], "."+qualifier.ReplaceAllString(callee, "")) {
				set[decision{inline, pkg, cmp.Or(m[3], m[2]), m[4], m[1]}] = true
			}
		} else if strings.Contains(line, "PGO devirtualizing") {
			if m := devirtualized.FindStringSubmatch(line); m != nil {
				set[decision{devirtualize, pkg, m[1], "", m[2]}] = true
			}
		}
	}
	return set
}

// crossCheck reports where verify's result differs from the two builds.
func crossCheck(v verify.Result, stale, got decisionSet) error {
	var problems []error
	for _, side := range []struct {
		profile     string
		counts      verify.Counts
		changes     []verify.Change
		set, others decisionSet
	}{{"stale", v.Current, v.Lost, stale, got}, {"refreshed", v.Refreshed, v.Gained, got, stale}} {
		if want := (verify.Counts{Inlinings: side.set.count(inline), Devirtualizations: side.set.count(devirtualize)}); side.counts != want {
			problems = append(problems, fmt.Errorf("with the %s profile, verify counts %+v and the compiler %+v", side.profile, side.counts, want))
		}
		listed, want := decisionSet{}, side.set.without(side.others)
		for _, c := range side.changes {
			if c.Kind == devirtualize {
				c.Caller = "" // verify has it from the profile
			}
			listed[decision{c.Kind, c.Package, fmt.Sprintf("%s:%d", c.File, c.Line), unescape(c.Caller), unescape(c.Callee)}] = true
		}
		if !maps.Equal(listed, want) {
			problems = append(problems, fmt.Errorf("as due to the %s profile alone, verify wrongly lists %v and misses %v", side.profile, listed.without(want), want.without(listed)))
		}
	}
	return errors.Join(problems...)
}

// unescape spells the import path of a link name as the compiler's messages do.
func unescape(name string) string {
	outer, typeArgs, generic := strings.Cut(name, "[")
	outer = strings.ReplaceAll(outer, "%2e", ".")
	if generic {
		return outer + "[" + typeArgs
	}
	return outer
}
