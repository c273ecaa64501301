package source

import (
	"go/token"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/code/outline"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file finds the declarations that some bodies depend on, which are a small
// share of their packages and imports. It goes by names alone, before anything is
// parsed, so it keeps more than is needed, and never less.

// A reach is the set of parts that a job has to check.
type reach struct {
	kept  map[*part]bool // whether each is wanted whole, as in [outline.Choice]
	files map[*splitFile][]outline.Choice
	queue []*part // those that are kept, and whose mentions have not been followed yet

	// A method is kept once its type is kept and its name is mentioned. A name is mentioned
	// where it follows a dot, or where a parenthesis follows it, as in an interface.
	mentioned map[string]bool
	waiting   map[string][]*part // the methods of kept types, by the names that they wait for
}

// reachOf returns the wanted bodies with all that they depend on.
func reachOf(wanted map[*Package]map[*decl]*ssacfg.Func) *reach {
	r := &reach{kept: map[*part]bool{}, files: map[*splitFile][]outline.Choice{}, mentioned: map[string]bool{}, waiting: map[string][]*part{}}
	r.mentionMember([]byte("Error")) // The predeclared interface error lists this method, and is in no file.
	for p, decls := range wanted {
		c := p.split()
		for d := range decls {
			if d.file == nil {
				r.keep(c.vars, true)
			} else if body := c.funcs[&d.file.Funcs[d.index]]; body != nil {
				r.keep([]*part{body}, true)
			}
		}
		// An init function is numbered by those before it.
		r.keep(c.inits, false)
	}
	for len(r.queue) > 0 {
		next := r.queue[0]
		r.queue = r.queue[1:]
		r.follow(next)
	}
	return r
}

// keep queues the parts that are not kept yet. The first call for a part decides whether it
// is whole, so the wanted bodies must come before all that is only mentioned.
func (r *reach) keep(parts []*part, whole bool) {
	for _, p := range parts {
		if _, kept := r.kept[p]; !kept {
			r.kept[p] = whole
			r.queue = append(r.queue, p)
		}
	}
}

// follow adds a part to its file's excerpt, and keeps what it mentions.
func (r *reach) follow(p *part) {
	f, choice := p.in, outline.Choice{Part: p.Part, Whole: r.kept[p]}
	if r.files[f] == nil {
		// No qualifier shows the use of a dot import, so every excerpt has those of its file.
		r.keep(f.dots, false)
	}
	r.files[f] = append(r.files[f], choice)
	own := f.pkg.split()
	switch p.Kind {
	case outline.Import:
		return
	case outline.Type:
		for _, name := range p.Names {
			r.awaitMention(own.methods[name])
		}
	}
	for m := range f.Mentions(choice) {
		if m.Selected || m.Called {
			r.mentionMember(m.Name)
		}
		if !m.Selected {
			r.keep(own.declared[string(m.Name)], false)
			for _, dot := range f.dots {
				r.keepImported(dot, m.Name)
			}
		} else if imported := f.imports[string(m.Qualifier)]; imported != nil {
			r.keep([]*part{imported}, false)
			r.keepImported(imported, m.Name)
		}
	}
}

// keepImported keeps what the package of an import declares under a name.
func (r *reach) keepImported(imported *part, name []byte) {
	if dep := imported.in.pkg.imports[imported.Path]; dep != nil && dep.Path != "unsafe" && token.IsExported(string(name)) {
		r.keep(dep.split().declared[string(name)], false)
	}
}

// mentionMember notes that a name is mentioned, and keeps the methods that were waiting for that.
func (r *reach) mentionMember(name []byte) {
	if !r.mentioned[string(name)] {
		r.mentioned[string(name)] = true
		r.keep(r.waiting[string(name)], false)
	}
}

// awaitMention keeps each of the methods as soon as its name is mentioned.
func (r *reach) awaitMention(methods []*part) {
	for _, method := range methods {
		_, name, _ := strings.Cut(method.Names[0], ".")
		if r.mentioned[name] {
			r.keep([]*part{method}, false)
		} else {
			r.waiting[name] = append(r.waiting[name], method)
		}
	}
}
