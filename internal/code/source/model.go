package source

import (
	"context"
	"go/token"
	"runtime"
	"sync"

	"github.com/pgorefresh/pgorefresh/internal/code/outline"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// Model fills in the bodies of declared functions, in place and on all cores.
// It skips those that it has seen before or did not make. A function that does
// not parse stays without lines. The only error is that of ctx.
func (l *Loader) Model(ctx context.Context, funcs []*ssacfg.Func) error {
	wanted := map[*Package]map[*decl]*ssacfg.Func{}
	for _, f := range funcs {
		d := l.decls[f]
		if d == nil || d.tried || f.External {
			continue
		}
		d.tried = true
		l.tried = append(l.tried, f)
		if d.modelled != nil {
			*f = *d.modelled
			continue
		}
		if wanted[d.pkg] == nil {
			wanted[d.pkg] = map[*decl]*ssacfg.Func{}
		}
		wanted[d.pkg][d] = f
	}
	if len(wanted) > 0 && ctx.Err() == nil {
		newJob(wanted, reachOf(wanted).files).run(ctx)
	}
	return ctx.Err()
}

// Forget takes the bodies out of all functions again. The model of the inliner takes a callee
// without a body for one that is not inlined, so without this a refresh would depend on those
// that shared the loader before it. Model puts a body back at no cost.
func (l *Loader) Forget() {
	for _, f := range l.tried {
		d := l.decls[f]
		d.tried = false
		if d.outlined != nil {
			*f = *d.outlined
		}
	}
	l.tried = nil
}

// A job checks an excerpt of each package that some bodies depend on. It shares no
// types with other jobs, so a body's model does not depend on what was modelled before it.
type job struct {
	fset   *token.FileSet
	checks map[*Package]*check
	cores  chan struct{}
}

func newJob(wanted map[*Package]map[*decl]*ssacfg.Func, excerpts map[*splitFile][]outline.Choice) *job {
	j := &job{fset: token.NewFileSet(), checks: map[*Package]*check{}, cores: make(chan struct{}, runtime.GOMAXPROCS(0))}
	for f, choices := range excerpts {
		if j.checks[f.pkg] == nil {
			j.checks[f.pkg] = &check{Package: f.pkg, job: j, wanted: wanted[f.pkg], checked: make(chan struct{})}
		}
		c := j.checks[f.pkg]
		c.excerpts = append(c.excerpts, excerpt{f, choices})
	}
	return j
}

// run checks each package as soon as those that it imports are checked.
func (j *job) run(ctx context.Context) {
	var wg sync.WaitGroup
	for _, c := range j.checks {
		wg.Go(func() {
			step := func(do func()) bool {
				j.cores <- struct{}{}
				defer func() { <-j.cores }()
				return ctx.Err() == nil && c.try(do)
			}
			ok := step(c.parse)
			for _, dep := range c.imports {
				if other := j.checks[dep]; other != nil {
					<-other.checked
				}
			}
			ok = ok && step(c.checkTypes)
			close(c.checked)
			if ok && c.wanted != nil {
				step(c.build)
			}
		})
	}
	wg.Wait()
}
