package machine

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/code/machine/pclntab"
)

// objdumpCalls returns the text of every instruction that go tool objdump
// shows, and the target of each direct call.
func objdumpCalls(t *testing.T, path string) (texts, calls map[uint64]string) {
	out, err := exec.Command("go", "tool", "objdump", path).Output()
	if err != nil {
		t.Fatal(err)
	}
	texts, calls = map[uint64]string{}, map[uint64]string{}
	for line := range strings.Lines(string(out)) {
		fields := strings.FieldsFunc(strings.TrimSpace(line), func(r rune) bool { return r == '\t' })
		if len(fields) < 4 || !strings.HasPrefix(line, " ") {
			continue
		}
		addr, err := strconv.ParseUint(fields[1], 0, 64)
		if err != nil {
			t.Fatalf("objdump printed %q", line)
		}
		texts[addr] = fields[3]
		if target, ok := strings.CutPrefix(fields[3], "CALL "); ok {
			_, err := strconv.ParseUint(target, 0, 64)
			if name, named := strings.CutSuffix(target, "(SB)"); named {
				calls[addr] = strings.ReplaceAll(strings.TrimSuffix(name, ".abi0"), "·", ".")
			} else if err == nil || strings.HasSuffix(target, "(PC)") {
				calls[addr] = ""
			}
		}
	}
	return texts, calls
}

func TestCallsEqualObjdump(t *testing.T) {
	for name, g := range map[string]target{
		"sample":       {goos: "linux", goarch: "amd64"},
		"server-amd64": {program: "server", goos: "linux", goarch: "amd64"},
		"server-arm64": {program: "server", goos: "linux", goarch: "arm64"},
	} {
		t.Run(name, func(t *testing.T) {
			b := g.open(t)
			texts, want := objdumpCalls(t, b.Path)
			insts, equal, missed, invented := 0, 0, 0, 0
			for i := range b.table.Funcs {
				c := b.code(&b.table.Funcs[i])
				insts += len(c.insts)
				// objdump has the faults of x86asm, misreads most VEX instructions
				// besides, and loses its place after either. Only assembly has them.
				misleads := func(in inst) bool {
					text := b.image.at(c.Func.Entry + uint64(in.offset))
					_, size := misread(text)
					return size > 0 || text[0] == 0xc4 || text[0] == 0xc5
				}
				fault := g.goarch == "amd64" && c.Func.Assembly && slices.ContainsFunc(c.insts, misleads)
				for j, in := range c.insts {
					if in.flow != flowCall {
						continue
					}
					got, addr := "", c.addr(j)
					if callee := c.calls[j]; callee != nil && callee.Entry == in.target {
						got = strings.ReplaceAll(callee.Name, "·", ".")
					}
					switch name, ok := want[addr]; {
					case ok && name == got:
						equal++
					case fault && texts[addr] == "":
						missed++
					default:
						t.Errorf("%s at %#x calls %q, but objdump shows %q", c.Func.Name, addr, got, texts[addr])
					}
					delete(want, addr)
				}
				for addr := c.Func.Entry; fault && addr < c.Func.End; addr++ {
					if _, ok := want[addr]; ok && (c.startingAt(addr) < 0 || misleads(c.insts[c.startingAt(addr)])) {
						invented++
						delete(want, addr)
					}
				}
			}
			if len(want) > 0 || equal == 0 {
				t.Errorf("%d calls agree, and only objdump shows %v", equal, want)
			}
			t.Logf("%d functions, %d instructions, %d undecoded; %d calls equal; objdump misses %d and invents %d",
				len(b.table.Funcs), insts, b.Undecoded(), equal, missed, invented)
		})
	}
}

func TestDecoderFaults(t *testing.T) {
	for _, test := range []struct {
		name string
		arch arch
		code string // followed by a return on the next line
		bad  bool
	}{
		{"VZEROUPPER", amd64{}, "\xc5\xf8\x77", false},
		{"VZEROALL", amd64{}, "\xc5\xfc\x77", false},
		{"ENDBR64", amd64{}, "\xf3\x0f\x1e\xfa", false},
		{"ADCX", amd64{}, "\x66\x4c\x0f\x38\xf6\xc3", false},
		{"ADOX from memory", amd64{}, "\xf3\x4c\x0f\x38\xf6\x47\x08", false},
		{"invalid", amd64{}, "\x0f\x04\xe8\x00", true},
		{"LDADDAL", &arm64{seen: map[uint32]inst{}}, "\x03\x00\xe2\xb8", true},
	} {
		text := test.code + "\xc3"
		if test.arch != (amd64{}) {
			text = test.code + "\xc0\x03\x5f\xd6"
		}
		got := test.arch.decode([]byte(text), 0x1000, pclntab.Runs{{End: uint32(len(test.code)), Value: 1}, {End: uint32(len(text)), Value: 2}})
		if len(got) != 2 || got[0].bad != test.bad || got[1].op != opReturn {
			t.Errorf("%s decodes as %+v", test.name, got)
		}
	}
}
