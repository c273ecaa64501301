package machine

import (
	"bytes"
	"debug/elf"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
)

func TestFormats(t *testing.T) {
	for _, goos := range []string{"linux", "darwin", "windows"} {
		for _, goarch := range []string{"amd64", "arm64"} {
			t.Run(goos+"-"+goarch, func(t *testing.T) {
				g := target{goos: goos, goarch: goarch}
				b, stripped := g.open(t), g.stripped().open(t)
				if b.GOOS != goos || b.GOARCH != goarch || b.BuildID == "" || !strings.HasSuffix(b.Info.Path, "/sample") {
					t.Errorf("got %s/%s, build ID %q, package %q", b.GOOS, b.GOARCH, b.BuildID, b.Info.Path)
				}
				checkSample(t, stripped)
				if dump(b) != dump(stripped) {
					t.Error("stripping changes the model")
				}
			})
		}
	}
}

func TestOpenErrors(t *testing.T) {
	linux := readFile(t, target{goos: "linux", goarch: "amd64"}.build(t))
	darwin := readFile(t, target{goos: "darwin", goarch: "arm64"}.build(t))
	windows := readFile(t, target{goos: "windows", goarch: "amd64"}.build(t))
	patch := func(file []byte, at uint32, with ...byte) []byte {
		file = slices.Clone(file)
		copy(file[at:], with)
		return file
	}
	replace := func(from, to string) []byte { return bytes.ReplaceAll(linux, []byte(from), []byte(to)) }
	b, err := parse(slices.Clone(linux))
	if err != nil {
		t.Fatal(err)
	}
	version := b.Info.GoVersion
	for _, test := range []struct {
		name string
		file []byte
		want string
	}{
		{"empty", nil, "not an ELF, Mach-O or PE"},
		{"script", []byte("#!/bin/sh\n"), "not an ELF, Mach-O or PE"},
		{"wasm", []byte("\x00asm\x01\x00\x00\x00"), "not an ELF, Mach-O or PE"},
		{"universal", []byte("\xca\xfe\xba\xbe\x00\x00\x00\x02"), "lipo"},
		{"ELF header", linux[:20], "truncated"},
		{"half ELF", linux[:len(linux)/2], "truncated"},
		{"half Mach-O", darwin[:len(darwin)/2], "truncated"},
		{"half PE", windows[:len(windows)/2], "truncated"},
		{"riscv", patch(linux, 18, byte(elf.EM_RISCV)), "unsupported architecture riscv"},
		{"ppc64", patch(darwin, 4, 18), "unsupported architecture ppc64"},
		{"386", patch(windows, le.Uint32(windows[0x3c:])+4, 0x4c, 0x01), "unsupported architecture 386"},
		{"not Go", replace("Go buildinf:", "No buildinf:"), "not a Go executable"},
		{"old", replace(version, "go1.19"+strings.Repeat(" ", len(version)-6)), "built by go1.19"},
		{"no table", replace("\xf1\xff\xff\xff\x00\x00", "\xf2\xff\xff\xff\x00\x00"), "no function table"},
	} {
		path := filepath.Join(t.TempDir(), "program")
		if err := os.WriteFile(path, test.file, 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Open(path)
		if err == nil || !strings.Contains(err.Error(), test.want) || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one line with the path and %q", test.name, err, test.want)
		}
	}
}

func TestGofuncWord(t *testing.T) {
	for version, want := range map[string]int{
		"go1.21.0": 40, "go1.24rc1": 40, "go1.25.3 X:greenteagc": 40, "go1.26.8-X:nodwarf5": 40,
		"devel go1.26-0123abcd Mon Sep 1": 40, "go1.27.3": 43, "go1.28-devel_0123abcd": 43,
	} {
		if got := compiler.ParseRelease(version).GofuncWord(); got != want {
			t.Errorf("compiler.ParseRelease(%q).GofuncWord() = %d, want %d", version, got, want)
		}
	}
}

// A PIE's pointers may be only in its relocations, as lld leaves them.
func TestRelocations(t *testing.T) {
	file := readFile(t, target{goos: "linux", goarch: "amd64", pie: true}.build(t))
	f, err := elf.NewFile(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	module := f.Section(".go.module")
	clear(file[module.Offset:][:module.Size])
	b, err := parse(file)
	if err != nil {
		t.Fatal(err)
	}
	checkSample(t, b)
}

func TestChainedPointer(t *testing.T) {
	m := &image{format: formatMachO, base: 0x100000000}
	for _, stored := range []uint64{0x100004000, 2<<51 | 0x100004000, 2<<51 | 0x4000} {
		if got := m.pointer(le.AppendUint64(nil, stored), 0); got != 0x100004000 {
			t.Errorf("pointer %#x reads as %#x", stored, got)
		}
	}
}

// Whatever damage Open lets through must not crash or hang what comes after.
func TestDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, goarch := range []string{"amd64", "arm64"} {
		t.Run(goarch, func(t *testing.T) {
			whole := readFile(t, target{goos: "linux", goarch: goarch}.stripped().build(t))
			f, err := elf.NewFile(bytes.NewReader(whole))
			if err != nil {
				t.Fatal(err)
			}
			for range 15 {
				file := slices.Clone(whole)
				damage(random, file, f.Section(".text"), 5000)
				b, err := parse(file)
				if err != nil {
					t.Fatal(err)
				}
				damage(random, file, f.Section(".gopclntab"), 10)
				if again, err := parse(file); err == nil {
					b = again
				}
				// The table stays in the file's memory, so this gets past Open's checks.
				damage(random, file, f.Section(".gopclntab"), 5000)
				funcs := b.Index()
				b.Model(funcs)
				for i := 0; i < len(funcs); i += 40 {
					if _, ok := b.Disassemble(funcs[i].Name); !ok || len(funcs[i].Blocks) == 0 {
						t.Fatalf("%q is indexed, but has no listing or no blocks", funcs[i].Name)
					}
				}
				if b.Undecoded() == 0 {
					t.Error("no damaged instruction was counted")
				}
			}
		})
	}
}

func damage(random *rand.Rand, file []byte, s *elf.Section, n int) {
	for range n {
		file[s.Offset+random.Uint64N(s.Size)] = byte(random.Uint32())
	}
}

func benchmark(b *testing.B, run func(*testing.B, *Binary)) {
	for _, goarch := range []string{"amd64", "arm64"} {
		b.Run(goarch, func(b *testing.B) {
			g := target{program: "server", goos: "linux", goarch: goarch}
			g.build(b)
			b.ReportAllocs()
			for b.Loop() {
				run(b, g.open(b))
			}
		})
	}
}

// BenchmarkIndex opens and indexes a net/http server.
func BenchmarkIndex(b *testing.B) {
	benchmark(b, func(b *testing.B, bin *Binary) { b.ReportMetric(float64(len(bin.Index())), "funcs") })
}

// BenchmarkModel also models 1,500 functions, spread evenly over the index.
func BenchmarkModel(b *testing.B) {
	benchmark(b, func(_ *testing.B, bin *Binary) {
		const n = 1500
		funcs := bin.Index()
		for i := range n {
			funcs[i] = funcs[i*len(funcs)/n]
		}
		bin.Model(funcs[:n])
	})
}
