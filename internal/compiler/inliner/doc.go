// Package inliner predicts what the Go compiler inlines with a profile, without
// compiling anything.
//
// The compiler gives each function a cost, which is roughly the number of nodes
// in its syntax tree. It inlines a call if the callee costs at most 80. With a
// profile it also inlines a callee that costs up to 2000, if some hot edge leads
// to that callee and the call's line is hot in the function being compiled, the
// host. A function's cost includes that of the calls which are inlined into it.
//
// [Describe] reduces a function's source to a [Body]. A [Model] combines the
// bodies with a profile's edges, and [Model.Expand] gives the tree of calls that
// end up inside a host, with estimates of its code and its stack frame.
//
// The rules follow cmd/compile/internal/inline, and are the same in Go 1.26 and
// 1.27. Costs are approximate, because the model sees no implicit conversions.
// It takes every small closure to be inlined, and it knows no escape analysis, so it
// takes every variable to be on the stack.
//
// Against the compiler's -m=2 on 1,495 hot functions of four libraries, 96% of the predicted inlinings
// happen and 99% of those that happen are predicted. Code and frames are right within a factor of about two.
package inliner
