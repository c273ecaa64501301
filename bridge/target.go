package bridge

import (
	"cmp"
	"context"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/target"
)

// This file chooses the platform and the tags. A committed profile must not follow one
// person's shell, so the environment counts only where nothing is remembered.

// command returns the go command with the settings that the options name.
func (o Options) command() gotool.Command {
	cmd := gotool.Command{Dir: o.Dir, Mod: o.Mod, GOOS: o.GOOS, GOARCH: o.GOARCH, FIPS140: o.FIPS140}
	if o.Tags != nil {
		cmd.Tags = cmp.Or(*o.Tags, gotool.NoTags)
	}
	if o.CGOEnabled != nil {
		cmd.CGOEnabled = "0"
		if *o.CGOEnabled {
			cmd.CGOEnabled = "1"
		}
	}
	return cmd
}

// chooseBuild returns the go command for a profile with the given state, which is nil
// for a new one. It also returns a note for each setting of the environment that it overrules.
func (o Options) chooseBuild(ctx context.Context, state *recording.State) (gotool.Command, []*Error, error) {
	named := o.command()
	if state == nil || o.Binary != "" { // An executable says how it was built.
		return named, nil, nil
	}
	ambient, err := gocmd.Environment(ctx, named.Dir)
	if err != nil {
		return named, nil, problem.Wrap(problem.BadCode, err)
	}
	env, remembered := gotool.Command(ambient), state.Settings.Command()
	if state.Version == 1 {
		remembered.FIPS140 = cmp.Or(env.FIPS140, target.FIPSOff) // That format has no place for it.
	}
	wanted := target.Fill(named, env)
	if o.Exact {
		return target.Fill(wanted, remembered), nil, nil
	}

	chosen := target.Fill(named, remembered)
	chosen.CGOEnabled = cmp.Or(chosen.CGOEnabled, wanted.CGOEnabled)
	var notes []*Error
	for _, d := range target.Of(chosen).Differences(wanted) {
		note := problem.Newf(problem.OtherEnvironment, "the environment has %[1]s=%[2]s, but the profile keeps %[1]s=%[3]s; to change that, set it",
			d.Variable, d.Asked, d.Used)
		note.Subject = d.Variable
		notes = append(notes, note)
	}
	return chosen, notes, nil
}
