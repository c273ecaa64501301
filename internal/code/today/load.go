package today

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
	"github.com/pgorefresh/pgorefresh/internal/problem"
)

// A Request says which program to load.
type Request struct {
	Command gotool.Command
	Package string // the main package; "." if empty

	// Binary is the path of today's executable, or "". Its settings replace those of
	// Command, except for the tags if Command has any.
	Binary string

	// NeedsSource makes it an error if there is an executable but no source.
	NeedsSource bool

	// ForThisShell lets a go.work apply that is no part of the project.
	ForThisShell bool
}

// Load finds today's code. Its functions have no bodies yet.
func Load(ctx context.Context, w *Workspace, req Request) (*Code, error) {
	code := &Code{Command: req.Command}
	if req.Binary != "" {
		var err error
		if code.Binary, err = OpenBinary(req.Binary); err != nil {
			return nil, problem.Wrap(problem.BadBinary, err)
		}
		code.Command = buildCommand(code.Binary, req.Command)
		if built := gocmd.Command(code.Command); gocmd.Command(req.Command).Or(built) != built {
			return nil, problem.Newf(problem.BadBinary, "%s is built for another platform, cgo or FIPS 140 setting than is asked for; it decides those, so leave them out", req.Binary)
		}
	}
	loader, main, err := w.main(ctx, code.Command, cmp.Or(req.Package, "."))
	if err == nil {
		err = checkMain(main, code.Binary)
	}
	if err != nil {
		if code.Binary != nil && !req.NeedsSource && ctx.Err() == nil {
			return code, nil // The executable will do.
		}
		return nil, problem.Wrap(problem.BadCode, err)
	}

	if err := code.setSource(loader, main); err != nil {
		return nil, err
	}
	if work := loader.Env.GOWORK; !req.ForThisShell && isPersonal(ctx, work, main) {
		code.leaveWorkspace(ctx, w)
	}
	return code, ctx.Err()
}

func (c *Code) setSource(loader *source.Loader, main *source.Package) (err error) {
	loader.Forget()
	c.Loader, c.Command = loader, loader.Effective()
	c.Tree, err = loader.Tree(main)
	return problem.Wrap(problem.BadCode, err)
}

// isPersonal reports whether GOWORK names a file that others who check out the project do not have.
func isPersonal(ctx context.Context, work string, main *source.Package) bool {
	return work != "" && work != "off" && !git.Tracked(ctx, work) && git.Tracked(ctx, main.Module.GoMod)
}

// leaveWorkspace loads the program as its own go.mod describes it, unless it cannot do without the workspace.
func (c *Code) leaveWorkspace(ctx context.Context, w *Workspace) {
	cmd, alone := c.Command, *c
	cmd.Dir, cmd.Work = c.Tree.Main.Module.Dir, "off"
	loader, main, err := w.main(ctx, cmd, c.Tree.Main.Path)
	if err == nil && alone.setSource(loader, main) == nil && main.Name == "main" && !slices.ContainsFunc(alone.Tree.Packages(), alone.Tree.LacksDependency) {
		*c = alone
		c.workspaceNote = problem.Newf(problem.OtherEnvironment, "go.work is not in git, so the profile is refreshed without it, as others build the program; commit it if it is to count")
		return
	}
	c.workspaceNote = problem.Newf(problem.OtherEnvironment, "go.work is not in git, but the program cannot be loaded without it, so the profile follows it; others may get another result")
}

// OpenBinary reads an executable that the user has named.
func OpenBinary(path string) (*machine.Binary, error) {
	b, err := machine.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; give the path of an executable that go build made", err)
	}
	return b, err
}

// buildCommand returns cmd with the settings that an executable was built with.
func buildCommand(b *machine.Binary, cmd gotool.Command) gotool.Command {
	cmd.GOOS, cmd.GOARCH = b.GOOS, b.GOARCH
	cmd.CGOEnabled = cmp.Or(b.Setting("CGO_ENABLED"), cmd.CGOEnabled)
	cmd.FIPS140 = cmp.Or(b.Setting("GOFIPS140"), gocmd.FIPSOff)
	cmd.Tags = cmp.Or(cmd.Tags, b.Setting("-tags"), gotool.NoTags)
	return cmd
}

// checkMain fails unless p is a main package. If b is not nil, p must be the one that b was built from.
func checkMain(p *source.Package, b *machine.Binary) error {
	switch {
	case p.Name == "":
		return notLoaded(p)
	case p.Name != "main":
		return fmt.Errorf("%s is not a main package, and only those are built with a profile; name the command that was profiled", p.Path)
	case b != nil && p.Path != b.Info.Path && b.Info.Path != "command-line-arguments":
		return fmt.Errorf("%s was built from %s, not from %s; name that package, or its executable", b.Path, b.Info.Path, p.Path)
	}
	return nil
}

func notLoaded(p *source.Package) error {
	return problem.Newf(problem.BadCode, "cannot load package %s: %s; name a main package, as for go build", p.Path, p.Err)
}

// Mismatches warns of a personal go.work or an overlay, of an executable that was not built from the source,
// and if this program's own Go is too old for the source.
func (c *Code) Mismatches() []*problem.Error {
	if c.Tree == nil {
		return nil
	}
	var warnings []*problem.Error
	if c.workspaceNote != nil {
		warnings = append(warnings, c.workspaceNote)
	}
	if overlay := gocmd.Flag(c.Loader.Env.GOFLAGS, "overlay"); overlay != "" {
		warnings = append(warnings, problem.Newf(problem.OtherEnvironment, "today's code is read through the overlay %s, which GOFLAGS names, and not as it is on disk", overlay))
	}
	if difference := c.binaryDiffers(); difference != "" {
		warnings = append(warnings, problem.Newf(problem.BadBinary,
			"%s is not built from today's source: %s; calls that it lacks are parked, so build it again", c.Binary.Path, difference))
	}
	if own := compiler.ParseRelease(runtime.Version()); own.Before(c.Release()) {
		warnings = append(warnings, problem.Newf(problem.BadCode,
			"this pgorefresh was built with %s and the project uses %s; code in newer syntax is passed through unchecked until it is rebuilt",
			own, c.Release().Lang()))
	}
	return warnings
}

// binaryDiffers names a version in which the executable differs from the source, or returns "".
func (c *Code) binaryDiffers() string {
	if c.Binary == nil {
		return ""
	}
	if built := compiler.ParseRelease(c.Binary.Info.GoVersion); built != c.Release() {
		return fmt.Sprintf("it has %s, not %s", built, c.Release())
	}
	for _, dep := range c.Binary.Info.Deps {
		i := slices.IndexFunc(c.Tree.Packages(), func(p *source.Package) bool { return p.Module.Path == dep.Path })
		if i < 0 || dep.Replace != nil {
			continue
		}
		if version := c.Tree.Packages()[i].Module.Version; version != "" && version != dep.Version {
			return fmt.Sprintf("it has %s@%s, not %s", dep.Path, dep.Version, version)
		}
	}
	return ""
}

// Unread warns of the packages that could not be read in full. Syntax errors in
// a body are found only once it is modelled.
func (c *Code) Unread() []*problem.Error {
	if c.Tree == nil {
		return nil
	}
	var causes []string
	for _, p := range c.Tree.Packages() {
		switch faults := slices.Concat(p.Unparsed, p.Unmodelled); {
		case len(faults) > 0 && !p.Std: // Errors in the standard library mean newer syntax, of which Mismatches warns.
			causes = append(causes, faults[0])
		case c.Tree.LacksDependency(p):
			causes = append(causes, fmt.Sprintf("cannot load the dependency %s: %s; make it available, as go mod download does", p.Path, p.Err))
		case p.Err != "" && len(p.Funcs) == 0:
			causes = append(causes, p.Err)
		}
	}
	if len(causes) == 0 {
		return nil
	}
	more := ""
	if len(causes) > 1 {
		more = fmt.Sprintf(" (and %d more)", len(causes)-1)
	}
	return []*problem.Error{problem.Newf(problem.BadCode, "%s%s; the frames in code that cannot be read are passed through unchecked", causes[0], more)}
}
