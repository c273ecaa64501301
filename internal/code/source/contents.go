package source

import (
	"path"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/code/outline"
)

// contents lists the parts of a package's files by the names that they declare.
type contents struct {
	declared map[string][]*part
	methods  map[string][]*part // by the name of the receiver's type
	inits    []*part
	vars     []*part
	funcs    map[*outline.Func]*part
}

// A part is an [outline.Part] with the file that it is in.
type part struct {
	*outline.Part
	in *splitFile
}

// A splitFile is a file of one package, with its text.
type splitFile struct {
	*outline.Split
	pkg     *Package
	name    string
	order   int              // among the package's files
	imports map[string]*part // by the name that the file knows them by
	dots    []*part          // the imports whose names need no qualifier
}

// split returns the contents of the package, which must have been indexed. The first call
// reads the files again. One that has changed since it was outlined is left out.
func (p *Package) split() *contents {
	if p.contents != nil {
		return p.contents
	}
	p.contents = &contents{declared: map[string][]*part{}, methods: map[string][]*part{}, funcs: map[*outline.Func]*part{}}
	p.try(func() {
		for i, f := range p.files {
			switch src, err := p.folder.Read(f.name); {
			case err != nil || outline.Sum(src) != f.Sum:
				p.note(p.shownPath(f.name) + ": the file changed while it was read")
			case f.Package == p.Name:
				p.contents.add(&splitFile{Split: f.Split(src), pkg: p, name: f.name, order: i, imports: map[string]*part{}}, f.Funcs)
			}
		}
	})
	return p.contents
}

// add lists the parts of a file, which has the given functions.
func (c *contents) add(f *splitFile, funcs []outline.Func) {
	for i := range f.Parts {
		each := &part{&f.Parts[i], f}
		switch each.Kind {
		case outline.Import:
			f.addImport(each)
			continue
		case outline.Variable:
			c.vars = append(c.vars, each)
		case outline.Function:
			c.funcs[&funcs[each.Func]] = each
		}
		for _, name := range each.Names {
			receiver, _, isMethod := strings.Cut(outline.Unalias(name, f.pkg.aliases), ".")
			switch {
			case isMethod:
				receiver = strings.Trim(receiver, "(*)")
				c.methods[receiver] = append(c.methods[receiver], each)
			case name == "init":
				c.inits = append(c.inits, each)
			case name != "_":
				c.declared[name] = append(c.declared[name], each)
			}
		}
	}
}

func (f *splitFile) addImport(each *part) {
	name := path.Base(each.Path)
	if each.Names != nil {
		name = each.Names[0]
	} else if dep := f.pkg.imports[each.Path]; dep != nil {
		name = dep.Name
	}
	if name == "." {
		f.dots = append(f.dots, each)
	} else {
		f.imports[name] = each
	}
}
