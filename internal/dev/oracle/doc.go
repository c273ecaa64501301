// Package oracle has only tests, which judge the model of the source by what the toolchain says about a program.
//
// They have two sources, neither of which owes anything to that model. The compiler lists every call that
// it looks up in a profile. The executable's tables give the names and lines that the runtime would record.
package oracle
