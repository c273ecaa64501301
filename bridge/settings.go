package bridge

import (
	"context"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
)

// A Target holds the settings that select the files of a build: GOOS, GOARCH, CGOEnabled, Tags and FIPS140.
type Target = gocmd.Target

// A ChangedSetting is a setting that differs between a held or replaced input and the result. Its Name is the flag
// that sets it, and its Old or its New value is empty if it is off or not set.
type ChangedSetting struct {
	settings.Difference
	Why SettingReason `json:"why"`
}

// A SettingReason says why a setting has changed. Later releases may add reasons.
type SettingReason string

// The reasons.
const (
	SettingAsked    SettingReason = "asked"    // an option sets it
	SettingMerged   SettingReason = "merged"   // another input has the new value
	SettingBuild    SettingReason = "build"    // Options.Binary has it, or with Options.Exact the environment
	SettingDefault  SettingReason = "default"  // the first file format had another default
	SettingObsolete SettingReason = "obsolete" // it renamed a function that only a dropped recording had
)

// resolveSettings returns the settings for some files.
func (o Options) resolveSettings(ctx context.Context, files input.Files) (settings.Resolved, error) {
	from := settings.Sources{Flags: o.flags(), File: files.Memory(), ForThisShell: o.Exact}
	if o.Binary != "" { // An executable says how it was built.
		resolved, err := settings.Resolve(from)
		resolved.Go, resolved.Notes = from.Flags.Go, nil
		return resolved, err
	}
	if from.File == nil {
		from.Recorded = files.With(Held, New).Platform()
	}
	var err error
	if from.Environment, err = gocmd.Environment(ctx, o.Dir); err != nil {
		return settings.Resolved{}, problem.Wrap(problem.BadCode, err)
	}
	return settings.Resolve(from)
}

// withoutObsoleteRenames returns the renames less the remembered ones for which no recording is left.
// A later recording may have another function of the old name.
func withoutObsoleteRenames(renames, remembered map[string]string, left input.Selection) map[string]string {
	recorded := map[string]bool{}
	for _, b := range left.Builds {
		for _, f := range b.Profile.Function {
			recorded[linkname.Key(recording.LinkName(f))] = true
		}
	}
	renames = maps.Clone(renames)
	maps.DeleteFunc(renames, func(from, to string) bool {
		was, isRemembered := remembered[from]
		return isRemembered && was == to && !recorded[from]
	})
	return renames
}

// changedSettings returns [Report.Settings]. It leaves out a change for which it knows no reason.
func (req *request) changedSettings() []ChangedSetting {
	files := slices.DeleteFunc(req.files.With(Held, New, Replaced), func(f input.File) bool { return f.Memory == nil })
	var list []ChangedSetting
	for _, f := range files.With(Held, Replaced) {
		for _, change := range settings.Differences(f.Memory.Settings.Values(), req.Settings.Values()) {
			hasNewValue := func(other input.File) bool { return other.Memory.Settings.Values()[change.Name] == change.New }
			changed := ChangedSetting{Difference: change}
			switch {
			case req.opts.flags().Names(change.Name):
				changed.Why = SettingAsked
			case slices.ContainsFunc(files, hasNewValue):
				changed.Why = SettingMerged
			case change.Name.SelectsFiles() && (req.opts.Binary != "" || req.opts.Exact):
				changed.Why = SettingBuild
			case f.Memory.FirstFormat && change.Old == "":
				changed.Why = SettingDefault
			case change.Name.Flag() == settings.RenameKey && req.dropped != nil:
				changed.Why = SettingObsolete
			}
			if changed.Why != "" && !slices.Contains(list, changed) {
				list = append(list, changed)
			}
		}
	}
	return list
}
