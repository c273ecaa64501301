package ssacfg_test

import (
	"slices"
	"testing"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

func TestProgramLookup(t *testing.T) {
	first, duplicate := &ssacfg.Func{Name: "z.f"}, &ssacfg.Func{Name: "z.f"}
	declaration := &ssacfg.Func{Name: "time.Sleep", External: true}
	body := &ssacfg.Func{Name: "runtime.timeSleep", Symbol: "time.Sleep"}
	program := ssacfg.NewProgram([]*ssacfg.Func{first, duplicate, declaration, body})
	if want := []*ssacfg.Func{body, declaration, first}; !slices.Equal(program.Funcs, want) {
		t.Errorf("got the functions %v, want %v", program.Funcs, want)
	}
	for name, want := range map[string]*ssacfg.Func{"z.f": first, "time.Sleep": body, "runtime.timeSleep": body, "": nil} {
		if got := program.Func(name); got != want {
			t.Errorf("%q is %+v, want %+v", name, got, want)
		}
	}
}

func TestBlockAt(t *testing.T) {
	entry, loop := new(ssacfg.Block), new(ssacfg.Block)
	f := &ssacfg.Func{Blocks: []*ssacfg.Block{entry, loop}, Lines: []*ssacfg.Line{{Offset: 2, Block: loop}, {Offset: 4}}}
	for offset, want := range map[int]*ssacfg.Block{-1: entry, 1: entry, 2: loop, 3: loop, 4: loop, 9: loop} {
		if f.BlockAt(offset) != want {
			t.Errorf("offset %d is in the wrong block", offset)
		}
	}
	if got := new(ssacfg.Func).BlockAt(0); got != nil {
		t.Errorf("a function without blocks has the block %+v", got)
	}
}

func TestSealDropsEmptyBlocks(t *testing.T) {
	exit := &ssacfg.Block{Hashes: ssacfg.Hashes{Strict: 2}}
	jump := &ssacfg.Block{Succs: []*ssacfg.Block{exit}}
	spin := new(ssacfg.Block)
	spin.Succs = []*ssacfg.Block{spin}
	entry := &ssacfg.Block{Hashes: ssacfg.Hashes{Strict: 1}, Succs: []*ssacfg.Block{jump, spin}}
	site := &ssacfg.Site{Callee: "p.g", Block: jump}
	f := &ssacfg.Func{
		Blocks: []*ssacfg.Block{entry, jump, spin, exit},
		Lines:  []*ssacfg.Line{{Block: jump, Sites: []*ssacfg.Site{site}}},
	}
	f.Seal()
	if !slices.Equal(f.Blocks, []*ssacfg.Block{entry, spin, exit}) || !slices.Equal(entry.Succs, []*ssacfg.Block{exit, spin}) {
		t.Errorf("got the blocks %v, want the jump dropped and the endless loop kept", f.Blocks)
	}
	if f.Lines[0].Block != exit || !slices.Equal(exit.Sites, []*ssacfg.Site{site}) {
		t.Error("the line and the call of the dropped block did not move to its successor")
	}
}

func TestKeyOf(t *testing.T) {
	want := ssacfg.KeyOf("ReadAll")
	for _, name := range []string{"io.ReadAll", "example.com/p.(*T).readAll", "p.read_all"} {
		if got := ssacfg.KeyOf(name); got != want {
			t.Errorf("%s has the key %d, want %d", name, got, want)
		}
	}
	if ssacfg.KeyOf("io.Read") == want || ssacfg.KeyOf("") != 0 {
		t.Error("another name has the same key, or no name has one")
	}
}
