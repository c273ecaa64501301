// Package ssacfg models a program as the matcher needs it: functions, their
// control-flow graphs, their lines and the calls on those lines.
//
// A [Func] is named by its link name without type arguments, so one Func
// stands for every instantiation of a generic function. Positions within it
// are offsets from its start line, because that is how the compiler looks a
// call up in a profile.
//
// [Build] makes the model from type-checked source by way of
// golang.org/x/tools/go/ssa. Other producers, such as a decoder of machine
// code, fill in the same types and call [Func.Seal]. Hashes can be compared
// only between functions of the same [Scheme]; names and offsets always can.
//
// The three block hashes follow LLVM BOLT's stale-profile matching (Ayupov,
// Panchenko and Pupyrev, "Stale Profile Matching", CC 2024).
package ssacfg
