package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"runtime"
	"strings"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry/oldside"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
)

// loadToday finds today's code, and completes the settings with its platform.
func loadToday(ctx context.Context, opts *Options, s *recording.Settings) (code *today.Code, warnings []string, err error) {
	code = &today.Code{}
	if opts.Binary != "" {
		if code.Binary, err = machine.Open(opts.path(opts.Binary)); err != nil {
			return nil, nil, binaryError("-binary", err)
		}
		s.GOOS, s.GOARCH = code.Binary.GOOS, code.Binary.GOARCH
		for _, setting := range code.Binary.Info.Settings {
			if setting.Key == "-tags" && opts.Tags == nil {
				s.Tags = setting.Value
			} else if setting.Key == "CGO_ENABLED" {
				s.CGOEnabled = setting.Value
			}
		}
	}
	loader, main, err := cmp.Or(opts.Workspace, new(Workspace)).main(ctx, command(opts, *s), cmp.Or(opts.Package, "."))
	switch {
	case err != nil:
	case main.Name == "":
		err = notLoaded(main)
	case main.Name != "main":
		err = fmt.Errorf("%s is not a main package, and only those are built with a profile; name the command that was profiled", main.Path)
	case code.Binary != nil && main.Path != code.Binary.Info.Path && code.Binary.Info.Path != "command-line-arguments":
		err = fmt.Errorf("%s was built from %s, not from %s; name that package, or its executable", opts.Binary, code.Binary.Info.Path, main.Path)
	}
	if err != nil {
		if code.Binary != nil && opts.Package == "" && (opts.Old == "" || opts.Old == oldside.None) && !errors.Is(err, ctx.Err()) {
			return code, nil, nil // the executable will do
		}
		return nil, nil, err
	}
	code.Loader = loader
	if code.Tree, err = loader.Tree(main); err != nil {
		return nil, nil, err
	}
	// What a missing dependency imports is unknown, and would all seem to be deleted.
	for _, p := range code.Tree.Packages() {
		if p.Err != "" && p.Dir == "" && !p.Std && !strings.HasPrefix(p.Path+"/", main.Module.Path+"/") {
			return nil, nil, fmt.Errorf("cannot load the dependency %s: %s; run go mod download, or else make go build work, and try again",
				p.Path, p.Err)
		}
	}
	s.GOOS, s.GOARCH, s.CGOEnabled, s.Tags = loader.Env.GOOS, loader.Env.GOARCH, loader.Env.CGOEnabled, loader.Tags()

	if difference := binaryDiffers(code); difference != "" {
		warnings = append(warnings, fmt.Sprintf("%s is not built from today's source: %s; calls that it lacks are parked, so build it again", opts.Binary, difference))
	}
	own, _, _ := strings.Cut(runtime.Version(), " ")
	if theirs := version.Lang(code.GoVersion()); version.IsValid(own) && version.Compare(version.Lang(own), theirs) < 0 {
		warnings = append(warnings, fmt.Sprintf("this pgorefresh was built with %s and the project uses %s; code in newer syntax is passed through unchecked until it is rebuilt", own, theirs))
	}
	return code, warnings, nil
}

func binaryError(flag string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w; give the path of an executable that go build made", flag, err)
	}
	return err
}

// binaryDiffers names a version in which today's executable differs from the source, if there is one.
func binaryDiffers(code *today.Code) string {
	if code.Binary == nil {
		return ""
	}
	if built := gotool.Release(code.Binary.Info.GoVersion); built != code.GoVersion() {
		return fmt.Sprintf("it has %s, not %s", built, code.GoVersion())
	}
	for _, p := range code.Tree.Packages() {
		for _, dep := range code.Binary.Info.Deps {
			if dep.Path == p.Module.Path && dep.Replace == nil && p.Module.Version != "" && dep.Version != p.Module.Version {
				return fmt.Sprintf("it has %s@%s, not %s", dep.Path, dep.Version, p.Module.Version)
			}
		}
	}
	return ""
}

// loadWarnings says which of today's packages could not be read in full.
func loadWarnings(code *today.Code) (warnings []string) {
	if code.Tree == nil {
		return nil
	}
	var problems []string
	for _, p := range code.Tree.Packages() {
		if len(p.Unparsed) > 0 && !p.Std { // a newer standard library has its own warning
			problems = append(problems, p.Unparsed[0])
		} else if p.Err != "" && len(p.Funcs) == 0 {
			problems = append(problems, p.Err)
		}
	}
	if len(problems) == 0 {
		return nil
	}
	more := ""
	if len(problems) > 1 {
		more = fmt.Sprintf(" (and %d more)", len(problems)-1)
	}
	return []string{problems[0] + more + "; the frames in code that cannot be read are passed through unchecked"}
}
