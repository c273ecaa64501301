package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
)

// This file reads a default.pgo that a merge, a rebase or a cherry-pick has left in conflict. Git
// cannot mark that in a binary file, so the work tree holds our side as if nothing had happened.

// readConflict returns what to refresh of a target's profile that is in conflict, or nil if it is not.
// That is both sides, unless the user has resolved the conflict by putting another profile in the work tree.
func (c *command) readConflict(t target) ([]source, error) {
	conflict, err := git.Conflicted(c.ctx, t.home)
	if err != nil {
		return nil, fmt.Errorf("%s is in a merge conflict, and its sides cannot be read: %w; take one with git checkout --ours or --theirs, and git add it", t.home, err)
	}
	if conflict == nil {
		return nil, nil
	}
	home, err := filepath.Abs(t.home)
	if err != nil {
		return nil, err
	}
	data, _ := os.ReadFile(t.home) // If it cannot be read or is no profile, nobody has resolved anything.
	if p, err := pgofile.Decode(data); err == nil && len(data) > 0 && !bytes.Equal(data, conflict.Ours) {
		return []source{{Input: bridge.Input{Profile: p, File: home}, name: t.home, unmerged: true}}, nil
	}

	var sides []source
	for _, side := range []struct {
		name string
		data []byte
	}{{"ours", conflict.Ours}, {"theirs", conflict.Theirs}} {
		if side.data == nil {
			continue
		}
		name := fmt.Sprintf("%s (%s)", t.home, side.name)
		p, err := pgofile.Decode(side.data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; or take the other side with git checkout, and git add it", name, err)
		}
		sides = append(sides, source{Input: bridge.Input{Profile: p, File: home}, name: name, unmerged: true, inIndex: true})
	}
	if base, err := pgofile.Decode(conflict.Base); err == nil && len(sides) == 2 {
		applyChanges(base, sides)
	}
	return sides, nil
}

// applyChanges makes a three-way merge of two sides. It marks a recording as dropped if one side
// has dropped it since the base, and puts theirs first if ours has the settings of the base.
func applyChanges(base *profile.Profile, sides []source) {
	inBase, left := recordingIDs(base), 0
	inSide := [2][]string{recordingIDs(sides[0].Profile), recordingIDs(sides[1].Profile)}
	for i, ids := range inSide {
		inOther := inSide[1-i]
		for _, id := range ids {
			if slices.Contains(inBase, id) && !slices.Contains(inOther, id) {
				sides[i].dropped = append(sides[i].dropped, id)
			} else {
				left++
			}
		}
	}
	if left == 0 { // Each side has kept only what the other dropped.
		sides[0].dropped, sides[1].dropped = nil, nil
	}
	// The settings of the first source apply.
	if settingsText(sides[0].Profile) == settingsText(base) {
		slices.Reverse(sides)
	}
}

// recordingIDs returns the IDs of the recordings in a profile. One that cannot be used has none.
func recordingIDs(p *profile.Profile) []string {
	files, _ := input.Check([]input.File{{Profile: p}})
	selection, _ := files.Select(nil)
	var ids []string
	for _, part := range selection.Parts() {
		ids = append(ids, part.ID)
	}
	return ids
}

func settingsText(p *profile.Profile) string {
	if state := recording.ReadState(p); state != nil {
		return state.Settings.String()
	}
	return ""
}

// joinsSides reports whether some of the sources come from git's index.
func joinsSides(sources []source) bool {
	return slices.ContainsFunc(sources, func(s source) bool { return s.inIndex })
}

// blendOfSides returns how to weigh the sides of a conflict, given the blend that the flags ask for.
// It returns nil if they simply add up, as they do if neither has been blended or has lost a recording.
func blendOfSides(sources []source, asked *bridge.Blend) *bridge.Blend {
	blend := *cmp.Or(asked, new(bridge.Blend))
	for _, s := range sources {
		blend.Drop = slices.Concat(blend.Drop, s.dropped)
	}
	if asked == nil && blend.Drop == nil && !slices.ContainsFunc(sources, isBlend) {
		return nil
	}
	return &blend
}

// isBlend reports whether the record command has written a profile.
func isBlend(s source) bool {
	state := recording.ReadState(s.Profile)
	return state != nil && slices.ContainsFunc(state.Parts, func(p recording.StoredPart) bool { return p.Batch != "" })
}
