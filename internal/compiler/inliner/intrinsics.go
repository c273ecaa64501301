package inliner

import (
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// intrinsicPrefixes start the names of the functions whose calls the compiler
// replaces with instructions, on amd64 and arm64; see ssagen/intrinsics.go.
var intrinsicPrefixes = []string{
	"math.Ceil", "math.FMA", "math.Floor", "math.RoundToEven", "math.Trunc", "math.sqrt",
	"math/bits.Add", "math/bits.Div", "math/bits.Len", "math/bits.Mul", "math/bits.OnesCount",
	"math/bits.ReverseBytes", "math/bits.RotateLeft", "math/bits.Sub", "math/bits.TrailingZeros",
	"internal/runtime/maps.bitset", "internal/runtime/maps.ctrlGroupMatch", "internal/runtime/math.",
	"internal/runtime/sys.", "internal/abi.FuncPC",
	"runtime.KeepAlive", "runtime.getg", "runtime.slicebytetostringtmp",
}

// IsIntrinsic reports whether a call of a function costs nothing and is no call at all.
func IsIntrinsic(name string) bool {
	if pkg := linkname.Package(name); pkg == "sync/atomic" || pkg == "internal/runtime/atomic" {
		// The methods are ordinary functions that call the others.
		return linkname.Local(name) == linkname.Bare(name)
	}
	return slices.ContainsFunc(intrinsicPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// isFree reports whether the compiler charges nothing for a call of a function
// that it inlines in the usual way. Such functions compile to an instruction or two.
func isFree(name string) bool {
	switch linkname.Package(name) {
	case "encoding/binary":
		return strings.Contains(name, "Endian.") && strings.Contains(name, "Uint")
	case "internal/byteorder":
		return true
	}
	return name == "internal/abi.NoEscape"
}
