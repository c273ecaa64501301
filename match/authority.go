package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// keepRecorded makes the recording the authority on unchanged code. The runtime
// wrote its names. So if neither the code nor the toolchain has changed, another
// name is a fault of our model, and the recorded one stays. The calls of such a
// frame count as unchecked.
//
// It takes the scope that the model has given a frame, and returns the final one.
func (c *carrier) keepRecorded(frame Frame, by entrance, in scope) scope {
	n := c.m.nodes[frame.Func]
	switch {
	case !frame.Func.Unchanged || in.pair.f != n.Func || n.Reason == Forced:
		return in
	case n.parent != nil && c.m.copied(frame.Func.Name, n):
		return in // A copy of a closure is named after other functions, which may have changed.
	case slices.Contains(frame.TypeArgs, linkname.Elided):
		return in
	case !slices.Equal(in.args, frame.TypeArgs) && (by.args == nil || !by.vouched):
		return in // The code that instantiates it may have changed.
	}
	in.vouched, in.disputed = true, in.name != frame.Name
	in.name, in.args = frame.Name, frame.TypeArgs
	return in
}

// recordingStands reports whether a call stays on its recorded line whatever the model
// shows there, because its caller is unchanged and its callee has kept its name.
func (r request) recordingStands() bool {
	c := r.callee
	return r.n.unchanged && r.same && c.Func != nil && (c.Func.Name == c.name || c.Func.Symbol == c.name)
}
