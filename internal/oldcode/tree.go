package oldcode

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"golang.org/x/mod/module"

	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file takes old code from trees of source.

// An oldTree is the source that was tried as the profiled one.
type oldTree struct {
	*source.Tree
	layout
	repo *git.Repo // which its files are read from, or nil

	// The weight of the functions that the tree should have, and of those among
	// them that it lacks or that do not fit their samples.
	expected, misfit int64

	lacksModules bool  // some modules could not be had
	lacksHistory error // why git history could not be searched in full
}

func newOldTree() *oldTree {
	return &oldTree{layout: layout{required: map[string]module.Version{}, named: map[string]bool{}}}
}

// maxMisfitShare is the share of the weight that may fail to fit an old tree
// that is still taken for the profiled one.
const maxMisfitShare = 0.2

// misfits reports whether the tree is not the profiled one. Its functions are
// still used where they fit, but it cannot say what is new.
func (t *oldTree) misfits() bool { return float64(t.misfit) > maxMisfitShare*float64(t.expected) }

// fromOldSource takes old code from the source that the user has named, or else from what a search finds.
func (s *Side) fromOldSource(ctx context.Context) error {
	switch {
	case s.cfg.Old == None:
		return nil
	case s.cfg.Named():
		return s.fromNamedSource(ctx)
	case s.sourceFirst:
		return s.fromSearch(ctx, s.open())
	}
	// The snapshot has had its turn, so only the functions that have been edited since it was made are sought.
	edited := slices.DeleteFunc(s.open(), func(f *match.Sampled) bool {
		return s.inToolchain(f) || (s.entries[f] == nil && s.binary == nil)
	})
	err := s.fromSearch(ctx, edited)
	s.Warnings = nil // The snapshot stands in for whatever cannot be had.
	return err
}

// fromTodaysSource takes today's functions that fit the samples for their own old code.
func (s *Side) fromTodaysSource(ctx context.Context) {
	open := s.open()
	decls := s.modelDeclarations(ctx, s.code.Tree, open)
	for _, f := range open {
		if decls[f] == nil {
			continue
		}
		if now := s.within(decls[f], f); now != nil {
			s.accept(f, now, Source{Kind: FromToday})
		}
	}
}

// fromTree loads s.tree from its layout and the modules that it requires. It then takes
// the open functions that fit the samples from it, and weighs those that do not.
func (s *Side) fromTree(ctx context.Context, open []*match.Sampled) (err error) {
	tree := s.tree
	if err := s.addModules(ctx, open); err != nil {
		return err
	}
	s.cfg.Progress("loading the profiled code")
	if tree.Tree, err = s.code.Loader.OldTree(ctx, tree.roots, cmp.Or(tree.mainPath, s.code.MainPath())); err != nil {
		return problem.Wrap(problem.BadCode, err)
	}
	decls := s.modelDeclarations(ctx, tree.Tree, open)
	for _, f := range open {
		var p *source.Package
		var old *ssacfg.Func
		if decls[f] != nil {
			p, _ = s.code.Loader.Origin(decls[f])
		} else {
			p = tree.Package(linkname.Package(f.Name))
		}
		// Today's packages stand in for those that the tree lacks. They are consulted later, as today's.
		owned := p != nil && tree.Owns(p)
		if !owned && !s.inMainModule(f) {
			continue
		}
		if owned && decls[f] != nil {
			old = s.within(decls[f], f)
		}
		tree.expected += s.Samples.Weight[f]
		if old == nil {
			tree.misfit += s.Samples.Weight[f]
		} else if s.snapshotYields(f, old) {
			s.accept(f, old, tree.sourceOf(p))
		}
	}
	s.warnOfFaults(open)
	return nil
}

// warnOfFaults warns of the first syntax error in the old packages of the open
// functions, unless today's code has it too.
func (s *Side) warnOfFaults(open []*match.Sampled) {
	for _, f := range open {
		link := linkname.Package(f.Name)
		p, now := s.tree.Package(link), s.todaysPackage(link)
		if p == nil || p == now || !s.tree.Owns(p) {
			continue
		}
		for _, fault := range slices.Concat(p.Unparsed, p.Unmodelled) {
			if now == nil || !slices.Contains(slices.Concat(now.Unparsed, now.Unmodelled), fault) {
				s.warnf(problem.BadOld, "in the old code, %s; what cannot be read there is matched from the profile alone", fault)
				return
			}
		}
	}
}

// modelDeclarations finds and models the declarations of the open functions in a
// tree. It adds the functions of their packages that are gone today to s.Removed.
func (s *Side) modelDeclarations(ctx context.Context, tree *source.Tree, open []*match.Sampled) map[*match.Sampled]*ssacfg.Func {
	decls := map[*match.Sampled]*ssacfg.Func{}
	changed := map[*source.Package]bool{}
	// Each batch type-checks its packages anew, so this one also takes what the matcher will ask for.
	var batch []*ssacfg.Func
	for _, f := range open {
		decl := s.declaration(tree, f)
		if decl == nil {
			continue
		}
		decls[f] = decl
		batch = append(batch, decl)
		if now := s.code.Program().Func(decl.Name); now != decl {
			p, _ := s.code.Loader.Origin(decl)
			changed[p] = true
			if now != nil {
				batch = append(batch, now)
			}
		}
	}
	removed, differing := differences(s.code.Tree, slices.SortedFunc(maps.Keys(changed), source.ByPath))
	s.code.Model(ctx, append(batch, differing...))
	s.Removed = append(s.Removed, removed...)
	return decls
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
