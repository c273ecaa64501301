package store

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
)

// Commands share a profile when the default.pgo of one is a symbolic link to another's, or when both link to one file.
// Such a profile is refreshed for the code of one of them, its owner, whichever of them a run names.

// A host and its plugins must compile their common packages alike, so each has a copy of one profile. Those are shared too.

// owner returns the folder of the command that owns the profile p in the file home, or "" if that is home's own folder.
// The owner is the command that p was recorded from, and failing that the one whose folder holds the file itself.
func owner(home string, p *profile.Profile) string {
	own, err := filepath.Abs(filepath.Dir(home))
	if err != nil || home == "" {
		return ""
	}
	var recorded []string
	for _, f := range p.Function {
		if linkname.Package(f.Name) == "main" {
			recorded = append(recorded, path.Dir(strings.ReplaceAll(f.Filename, `\`, "/")))
		}
	}
	slices.Sort(recorded)
	var candidates []string
	top := cmp.Or(pgofile.ModuleRoot(own), own)
	// It is not known where the module starts in a recorded folder, so /src/app/cmd/x is tried as src/app/cmd/x, app/cmd/x, cmd/x and x.
	for _, dir := range slices.Compact(recorded) {
		for more := true; more; _, dir, more = strings.Cut(dir, "/") {
			candidates = append(candidates, filepath.Join(top, dir))
		}
	}
	for _, dir := range append(candidates, filepath.Dir(pgofile.Resolve(home))) {
		if !pgofile.SamePlace(filepath.Join(dir, pgofile.DefaultName), home) {
			continue
		}
		if pgofile.SameFile(dir, own) {
			return ""
		}
		if pgofile.IsCommand(dir) {
			return dir
		}
	}
	return ""
}

// pluginGroup returns the identical copies of Home in its module, if one of the commands that have them is a host of
// plugins. They must all be refreshed for the host's code. It returns the host's folder too, unless that is Home's.
func (req Request) pluginGroup(ctx context.Context, held content) (host string, copies []string) {
	own, err := filepath.Abs(filepath.Dir(req.Home))
	if err != nil || held.data == nil {
		return "", nil
	}
	dirs, top := []string{own}, pgofile.ModuleRoot(own)
	for _, file := range req.Finder.Below(top) {
		if fileSize(file) != int64(len(held.data)) || pgofile.SamePlace(file, req.Home) || pgofile.ModuleRoot(filepath.Dir(file)) != top {
			continue
		}
		if held.stillIn(file)() == nil {
			dirs, copies = append(dirs, filepath.Dir(file)), append(copies, file)
		}
	}
	if copies == nil {
		return "", nil
	}
	slices.Sort(dirs)
	switch host = cmp.Or(req.Options.Workspace, new(bridge.Workspace)).PluginHost(ctx, req.Options, dirs); host {
	case "":
		return "", nil
	case own:
		return "", copies
	}
	return host, copies
}
