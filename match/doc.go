// Package match pairs the functions, blocks and lines of a profiled program
// with those of today's, and carries call stacks from one to the other.
//
// The profiled program is a list of [Sampled] functions, each with the best
// model that could be had of its old code, or with none. [Programs] pairs them
// with today's functions, and [Result.Carry] moves stacks. The package does no
// I/O and knows nothing of pprof.
//
// A wrong match is worse than none: a pair must be the best for both of its
// sides, by a margin, and a call is placed only where today's code can make
// it. Whatever is carried has a [Quality]. docs/matching.md explains the steps.
package match
