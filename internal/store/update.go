package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/internal/problem"
)

// maxTries is how often an update starts again because something that takes no lock, such as git, has written the file meanwhile.
const maxTries = 3

var errChanged = errors.New("not written, since something else keeps changing it; run the command again when that has finished")

// Update refreshes a profile, and writes it if there is a reason to.
func Update(ctx context.Context, req Request) (Result, error) {
	if req.Output != "" && !pgofile.SamePlace(req.Output, req.Home) {
		if !isCommitted(ctx, req.Output) {
			return export(ctx, req)
		}
		// -o names another command's default.pgo. That becomes the home, and this command's profile a new input for it.
		if req.Inputs == nil || (req.Options.Blend != nil && !req.Replace) {
			own := readContent(ctx, req.Home)
			if own.err != nil || (own.versions == nil && req.Inputs == nil) {
				return Result{}, cmp.Or(own.err, fmt.Errorf("%s: %w", req.Home, ErrNoProfile))
			}
			req.Inputs = slices.Concat(own.versions, req.Inputs)
		}
		req.Home = req.Output
	}
	unlock, err := req.lock(ctx, req.Home)
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	for range maxTries {
		if r, err := req.updateHome(ctx); !errors.Is(err, errChanged) {
			return r, err
		}
	}
	return Result{}, fmt.Errorf("%s: %w", req.Home, errChanged)
}

// isCommitted reports whether a file is some command's default.pgo, and not one that is made for a single build.
func isCommitted(ctx context.Context, file string) bool {
	return pgofile.IsDefault(file) && (pgofile.IsCommand(filepath.Dir(file)) || git.Tracked(ctx, file))
}

// updateHome reads Home, refreshes it and replaces it.
func (req Request) updateHome(ctx context.Context) (Result, error) {
	held := readContent(ctx, req.Home)
	r, err := req.refresh(ctx, held, true)
	if err == nil {
		err = r.admit()
	}
	if err != nil {
		return Result{}, err
	}
	r.Output = cmp.Or(req.Output, req.Home)
	isOnDisk := !r.JoinsSides && held.versions != nil && r.Refreshed == held.versions[0].Profile
	if isOnDisk && req.Output == "" {
		return r, nil
	}
	if err := r.refuseLosses(held.versions, req.Replace); err != nil || req.DryRun {
		return r, err
	}
	if err := r.write(held.stillIn(req.Home)); err != nil {
		return r, err
	}
	for _, file := range r.copies {
		if err := pgofile.WriteUnless(file, r.Refreshed, held.stillIn(file)); err != nil {
			return r, fmt.Errorf("%s; a plugin loads only with its host's profile, so copy %s there", err.Error(), req.Home)
		}
		r.Warnings = append(r.Warnings, problem.Newf(problem.SharedFile, "the copy %s has been rewritten too, since a plugin needs its host's profile", file))
	}
	return r, nil
}

// stillIn returns a veto against replacing a file that no longer holds c.
func (c content) stillIn(file string) func() error {
	return func() error {
		// A file that cannot be read gives no bytes, as it did for c.
		if now, _ := pgofile.Load(file); !bytes.Equal(now, c.data) {
			return errChanged
		}
		return nil
	}
}

// export writes the result to another file than Home. Nothing of that file carries over.
func export(ctx context.Context, req Request) (Result, error) {
	r, err := Preview(ctx, req)
	if r.Output = req.Output; err != nil || req.DryRun {
		return r, err
	}
	if !pgofile.IsStream(req.Output) {
		unlock, err := req.lock(ctx, req.Output)
		if err != nil {
			return Result{}, err
		}
		defer unlock()
	}
	err = r.write(func() error { return nil })
	return r, err
}

// lock waits until no other run is writing to a file's folder, and removes what a killed one has left there.
func (req Request) lock(ctx context.Context, file string) (unlock func(), err error) {
	dir := filepath.Dir(pgofile.Resolve(file))
	if req.DryRun || !pgofile.Exists(dir) { // Without the folder, the write fails and says so.
		return func() {}, nil
	}
	if req.Options.Progress != nil {
		req.Options.Progress("waiting for other runs")
	}
	locked := make(chan error, 1)
	var release func()
	go func() {
		var err error
		release, err = lockFolder(dir)
		locked <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err() // The process is about to end, which releases the lock.
	case err := <-locked:
		if err != nil {
			return nil, fmt.Errorf("%s: its folder cannot be locked against other runs: %w; write elsewhere with -o", file, err)
		}
	}
	pgofile.RemoveLeftovers(file)
	return release, nil
}

// write replaces r.Output, unless veto objects at the last moment.
func (r *Result) write(veto func() error) error {
	before := fileSize(r.Output)
	if err := pgofile.WriteUnless(r.Output, r.Refreshed, veto); err != nil {
		return err
	}
	r.Written, r.Size = true, &FileSize{Before: before, After: fileSize(r.Output)}
	return nil
}

// fileSize returns the bytes of a regular file, or 0.
func fileSize(file string) int64 {
	if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return 0
}
