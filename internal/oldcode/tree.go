package oldcode

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file takes old code from trees of source.

// An oldTree is the source that was tried as the profiled one.
type oldTree struct {
	*source.Tree
	repo *git.Repo // which its files are read from, or nil

	// The weight of the functions that the tree should have, and of those among
	// them that it lacks or that do not fit their samples.
	expected, misfit int64

	lacksModules bool             // some modules could not be had
	lacksHistory *git.Unavailable // why git history could not be searched in full, or nil
}

// maxMisfitShare is the share of the weight that may fail to fit an old tree
// that is still taken for the profiled one.
const maxMisfitShare = 0.2

// misfits reports whether the tree is not the profiled one. Its functions are
// still used where they fit, but it cannot say what is new.
func (t *oldTree) misfits() bool { return float64(t.misfit) > maxMisfitShare*float64(t.expected) }

// todaysSource takes today's functions that fit the samples for their own old code.
func todaysSource(ctx context.Context, q *inquiry, open []*match.Sampled) (findings, error) {
	var found findings
	decls, _ := modelDeclarations(ctx, q, q.Today.Tree, open)
	for _, f := range open {
		if decls[f] == nil {
			continue
		}
		if now := q.within(decls[f], f); now != nil {
			found.add(f, now, Source{Kind: FromToday})
		}
	}
	return found, nil
}

// consultTree adds the functions of found.tree that fit the samples, and weighs
// those that do not. The function sourceOf says where a package came from.
func (found *findings) consultTree(ctx context.Context, q *inquiry, open []*match.Sampled, sourceOf func(*source.Package) Source) {
	tree := found.tree
	var decls map[*match.Sampled]*ssacfg.Func
	decls, found.removed = modelDeclarations(ctx, q, tree.Tree, open)
	for _, f := range open {
		var p *source.Package
		var old *ssacfg.Func
		if decls[f] != nil {
			p, _ = q.Today.Loader.Origin(decls[f])
		} else {
			p = tree.Package(linkname.Package(f.Name))
		}
		// Today's packages stand in for those that the tree lacks. They are consulted later, as today's.
		owned := p != nil && tree.Owns(p)
		if !owned && !inMainModule(q.Today, f) {
			continue
		}
		if owned && decls[f] != nil {
			old = q.within(decls[f], f)
		}
		tree.expected += q.Samples.Weight[f]
		if old == nil {
			tree.misfit += q.Samples.Weight[f]
		} else if q.memory.yieldsTo(q.Today, f, old) {
			found.add(f, old, sourceOf(p))
		}
	}
}

// inMainModule reports whether f is the project's own code, going by today's module path.
func inMainModule(code *today.Code, f *match.Sampled) bool {
	pkg := linkname.Package(f.Name)
	own := pkg == "main" || strings.HasPrefix(pkg+"/", code.Tree.Main.Module.Path+"/")
	return own && f.Mode == match.Expected && !fromModuleCache(f)
}

// modelDeclarations finds and models the declarations of the open functions in a
// tree. It also returns the functions of their packages that are gone today.
func modelDeclarations(ctx context.Context, q *inquiry, tree *source.Tree, open []*match.Sampled) (decls map[*match.Sampled]*ssacfg.Func, removed []*ssacfg.Func) {
	decls = map[*match.Sampled]*ssacfg.Func{}
	changed := map[*source.Package]bool{}
	// Each batch type-checks its packages anew, so this one also takes what the matcher will ask for.
	var batch []*ssacfg.Func
	for _, f := range open {
		decl := q.declaration(tree, f)
		if decl == nil {
			continue
		}
		decls[f] = decl
		batch = append(batch, decl)
		if now := q.Today.Program().Func(decl.Name); now != decl {
			p, _ := q.Today.Loader.Origin(decl)
			changed[p] = true
			if now != nil {
				batch = append(batch, now)
			}
		}
	}
	removed, differing := differences(q.Today.Tree, slices.SortedFunc(maps.Keys(changed), source.ByPath))
	q.Today.Model(ctx, append(batch, differing...))
	return decls, removed
}

// maxDifference is how many lines of added and removed functions are modelled
// ahead of need in one package.
const maxDifference = 20_000

// differences compares old packages with today's. It returns the functions that
// are gone, and the gone and new ones that are worth modelling to find renames.
func differences(tree *source.Tree, changed []*source.Package) (removed, toModel []*ssacfg.Func) {
	if len(changed) == 0 {
		return nil, nil
	}
	localNames := map[string]bool{}
	for _, p := range tree.Packages() {
		if !p.Std {
			for _, f := range p.Funcs {
				localNames[linkname.Local(f.Name)] = true
			}
		}
	}
	for _, old := range changed {
		now := tree.Package(old.Link())
		var differing []*ssacfg.Func
		for _, f := range old.Funcs {
			local := linkname.Local(f.Name)
			if local == "init" || (now != nil && now.Func(local) != nil) {
				continue
			}
			removed = append(removed, f)
			// In a package that has moved, a function that kept its name is found by that alone.
			if now != nil || !localNames[local] {
				differing = append(differing, f)
			}
		}
		if now != nil {
			for _, f := range now.Funcs {
				if old.Func(linkname.Local(f.Name)) == nil {
					differing = append(differing, f)
				}
			}
		}
		lines := 0
		for _, f := range differing {
			lines += f.Span
		}
		if lines <= maxDifference {
			toModel = append(toModel, differing...)
		}
	}
	return removed, toModel
}
