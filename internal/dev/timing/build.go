package timing

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// A build is the program, compiled with one profile or with none.
type build struct {
	name       string // completes "the build ..." in an error
	pgo        string // the value of go build's -pgo flag
	executable string
}

// newBuilds returns the build without PGO, followed by one for each profile.
// Their files are in scratch.
func newBuilds(scratch string, profiles []string) ([]build, error) {
	scratch, err := filepath.Abs(scratch)
	if err != nil {
		return nil, err
	}
	builds := []build{{name: "without PGO", pgo: "off", executable: filepath.Join(scratch, "job0")}}
	for i, profile := range profiles {
		data, err := os.ReadFile(profile)
		if err != nil {
			return nil, err
		}
		// Some keys of the build cache hold only a profile's path, so one path must never have two contents.
		file := filepath.Join(scratch, fmt.Sprintf("%x.pgo", sha256.Sum256(data)))
		if err := os.WriteFile(file, data, 0o600); err != nil {
			return nil, err
		}
		executable := filepath.Join(scratch, fmt.Sprintf("job%d", i+1))
		builds = append(builds, build{name: "with " + profile, pgo: file, executable: executable})
	}
	return builds, nil
}

// link writes the executable, with its functions in the order that seed gives.
// Only the first call compiles; later ones find the packages in the build cache.
func (b build) link(ctx context.Context, dir string, seed int) error {
	ldflags := fmt.Sprintf("-ldflags=-s -w -randlayout=%d", seed)
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-pgo="+b.pgo, ldflags, "-o", b.executable, ".")
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", b.name, err, out)
	}
	return nil
}
