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
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/target"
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

	loader.Forget()
	code.Loader = loader
	code.Command = loader.Effective()
	if code.Tree, err = loader.Tree(main); err != nil {
		return nil, problem.Wrap(problem.BadCode, err)
	}
	return code, nil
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
	settings := map[string]string{}
	for _, setting := range b.Info.Settings {
		settings[setting.Key] = setting.Value
	}
	cmd.GOOS, cmd.GOARCH = b.GOOS, b.GOARCH
	cmd.CGOEnabled = cmp.Or(settings["CGO_ENABLED"], cmd.CGOEnabled)
	cmd.FIPS140 = cmp.Or(settings["GOFIPS140"], target.FIPSOff)
	cmd.Tags = cmp.Or(cmd.Tags, settings["-tags"], gotool.NoTags)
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

// Mismatches warns if the executable was not built from the source, or if this
// program's own Go is too old for the source.
func (c *Code) Mismatches() []*problem.Error {
	if c.Tree == nil {
		return nil
	}
	var warnings []*problem.Error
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
		case len(faults) > 0 && !p.Std: // Mismatches warns of a newer standard library.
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
