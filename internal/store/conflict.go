package store

import (
	"bytes"
	"context"
	"fmt"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/git"
)

// This file reads a default.pgo that a merge, a rebase or a cherry-pick has left in conflict. Git
// cannot mark that in a binary file, so the work tree holds our side as if nothing had happened.

// withConflict returns the content with both sides of a conflict over the file, if there is one.
// It keeps the work tree's profile if the user has resolved the conflict by putting another one there.
func (c content) withConflict(ctx context.Context, file string) content {
	conflict, err := git.Conflicted(ctx, pgofile.Resolve(file))
	if err != nil {
		c.err = fmt.Errorf("%s is in a merge conflict, and its sides cannot be read: %w; %s", file, err, takeOneSide)
	}
	if conflict == nil {
		return c
	}
	c.unmerged = true
	if c.versions != nil && len(c.data) > 0 && !bytes.Equal(c.data, conflict.Ours) {
		return c
	}

	c.versions, c.err = nil, nil
	for _, side := range []struct {
		name string
		data []byte
	}{{"ours", conflict.Ours}, {"theirs", conflict.Theirs}} {
		if side.data == nil {
			continue
		}
		name := fmt.Sprintf("%s (%s)", file, side.name)
		p, err := pgofile.Decode(side.data)
		if err != nil {
			c.err = fmt.Errorf("%s: %w; or %s", name, err, takeOneSide)
			continue
		}
		c.versions = append(c.versions, inFile(name, file, p))
	}
	base, err := pgofile.Decode(conflict.Base)
	if err != nil {
		base = new(profile.Profile) // The base is missing or damaged, so both sides count as having added all that they hold.
	}
	c.ancestor = []Source{inFile(file+" (base)", file, base)}
	c.ancestor[0].Role = bridge.Ancestor
	return c
}

const takeOneSide = "take one side with git checkout --ours or --theirs, and git add it"
