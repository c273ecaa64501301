// Package machine reads Go executables and models their machine code as
// package ssacfg models source.
//
// [Open] reads ELF, Mach-O and PE files for amd64 and arm64 that Go 1.21 or
// later built. All that it needs survives stripping: the runtime's function
// table, the build information and the code. [Binary.Index] lists the
// functions of the source, inlined ones included, and [Binary.Model] decodes
// those that are wanted. [Binary.Fits], [Binary.Symbolize] and [Binary.Locate]
// tie a profile to the code.
//
// A physical function is one with an address. A copy of a source function is one node of a
// physical function's inline tree, the root included. That physical function is the copy's host.
//
// Code that is not Go or Go assembly is not modelled, nor are plugins and
// shared libraries.
package machine

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/pgorefresh/pgorefresh/internal/code/machine/pclntab"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
)

// A Binary is a Go executable, held in memory. Its methods are safe for
// concurrent use, but Model writes to the functions that it is given.
type Binary struct {
	Path         string
	Info         *debug.BuildInfo
	GOOS, GOARCH string
	BuildID      string // the GNU build ID, which profiles record on Linux, or else the Go build ID

	file      []byte
	image     *image
	table     *pclntab.Table
	arch      arch
	physical  []physical // parallel to table.Funcs
	index     func() *index
	undecoded atomic.Int64
}

// A physical holds what has been worked out about one physical function.
type physical struct {
	positionsOnce, codeOnce sync.Once

	positions *pclntab.Positions
	code      *code
}

// Open reads the executable at path.
func Open(path string) (*Binary, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	b, err := parse(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	b.Path = path
	return b, nil
}

func parse(file []byte) (*Binary, error) {
	m, err := loadImage(file)
	if err != nil {
		return nil, err
	}
	info, err := buildinfo.Read(bytes.NewReader(file))
	if err != nil {
		return nil, errors.New("not a Go executable: it has no build information; name a file that go build wrote")
	}
	release := compiler.ParseRelease(info.GoVersion)
	if release.Before(compiler.OldestReadable) {
		return nil, fmt.Errorf("built by %s; only executables from %s on can be read", release.Lang(), compiler.OldestReadable)
	}
	table, err := m.functions(release.GofuncWord())
	if err != nil {
		return nil, fmt.Errorf("%w; the executable is damaged or packed, or its Go release (%q) is too new", err, info.GoVersion)
	}
	b := &Binary{Info: info, GOARCH: m.arch, file: file, image: m, table: table, physical: make([]physical, len(table.Funcs))}
	b.GOOS = cmp.Or(b.Setting("GOOS"), [...]string{formatELF: "linux", formatMachO: "darwin", formatPE: "windows"}[m.format])
	b.BuildID = cmp.Or(m.buildID, m.goID, textBuildID(m.at(table.Funcs[0].Entry)))
	b.arch = amd64{}
	if m.arch == "arm64" {
		b.arch = &arm64{image: m, seen: map[uint32]inst{}}
	}
	b.index = sync.OnceValue(b.newIndex)
	return b, nil
}

// Setting returns a setting of the build, such as "-tags" or "vcs.revision", or "".
func (b *Binary) Setting(key string) string {
	for _, s := range b.Info.Settings {
		if s.Key == key {
			return s.Value
		}
	}
	return ""
}

// Identity returns a text that differs between executables with other code.
func (b *Binary) Identity() string {
	if compiler.IdentifiesBuild(b.BuildID) {
		return b.BuildID
	}
	return fmt.Sprintf("%x", sha256.Sum256(b.file))
}

// textBuildID returns the Go build ID with which the code of Mach-O and PE files starts.
func textBuildID(text []byte) string {
	rest, ok := bytes.CutPrefix(text, []byte("\xff Go build ID: \""))
	if end := bytes.IndexByte(rest, '"'); ok && end >= 0 {
		return string(rest[:end])
	}
	return ""
}

func (b *Binary) positions(f *pclntab.Func) *pclntab.Positions {
	p := &b.physical[f.Index]
	p.positionsOnce.Do(func() { p.positions = f.Positions() })
	return p.positions
}

// frames returns the inline stack at a link address, or nil if no Go code is there.
func (b *Binary) frames(pc uint64) []pclntab.Frame {
	if f := b.table.Find(pc); f != nil {
		return b.positions(f).Frames(pc)
	}
	return nil
}

// Undecoded returns the number of instructions that have failed to decode so far.
func (b *Binary) Undecoded() int { return int(b.undecoded.Load()) }
