// Package match pairs the functions, blocks and lines of a profiled program
// with those of today's, and carries call stacks from one to the other.
//
// The profiled program is a list of [Sampled] functions, each with the best
// model that could be had of its old code, or with none. [Programs] pairs them
// with today's functions, and [Result.Carry] moves stacks. The package knows
// nothing of pprof, and gets today's bodies through [Options.Model].
//
// A wrong match is worse than none: a pair must be the best for both of its
// sides, by a margin, and a call is placed only where today's code can make
// it. Whatever is carried has a [Quality].
//
// # Where a rule goes
//
// There are three parts, each a type:
//
//   - The matcher (graph.go) holds the old call graph and the matches, and compares: bodies (body.go),
//     names (namedistance.go), lines (pair.go) and calls (sites.go). It searches for nothing.
//   - The pairer (round.go) decides which function each old one has become. A new way to find
//     candidates is a row of passes (passes.go), which may read the old function and the index. A new reason to accept or refuse one is a row of rules
//     (rules.go), which may read only its evidence (evidence.go). A new fact goes into that
//     in weigh, or in examine if it is about rivals; a rule that excludes runs before examine. The rules judge only what is
//     sought. Names, unchanged text and exchanges make their matches before that, in matchFunctions.
//   - The placer (place.go) decides where each call is made today, and changes no match. A new way to
//     find a call is a strategy in stages, which may read the aligned lines and all matches. One
//     for a stack that has another shape today is a row of reshapings (inlined.go), and a
//     reason for several lines to share a call is a row of sharings (share.go).
//
// The lines of today's functions may be read only through bodies.go.
//
// # Words
//
// A function of today's is "new" if nothing claims it and the profiled program is not
// known to have had it; otherwise it "existed". It is "available" to an old function if
// it is new, or is held only by a name that is in doubt. It is "taken" if it existed or
// has been matched with another. A "namesake" is today's function of an old one's name.
//
// An old function is "seated" if it is matched on the strength of its name alone, and
// "doubted" if the function that it is seated on does not look like it. It is "sought"
// while it is unmatched or doubted, and worth a search. An "adapter" is a function that
// does little more than call another. An "excerpt" is old code of which only some lines
// are known (see [ssacfg.Func.Partial]).
//
// A function is "settled" if it was known beforehand to be as it was profiled; see [Sampled].
//
// An "offset" is a line, counted from the start of its function. An old line is "tied"
// once it is mapped to one of today's, and "open" until then. A frame is "parked" if its
// call has no place in today's code, and "passes through" if it stays as it was recorded.
//
// # A worked example
//
// A profile has the stack run+1 > (*T).Eval+1 > load, from this code:
//
//	func run(n node) {
//		println(n.Eval())
//	}
//
//	func (t *T) Eval() int {
//		x := load(t.n)
//		...
//	}
//
// Today the body has a new name, and the old one stays for other callers:
//
//	func run(n node) {
//		println(n.Exec(0))
//	}
//
//	func (t *T) Exec(depth int) int {
//		x := load(t.n)
//		...
//	}
//
//	func (t *T) Eval() int {
//		return t.Exec(0)
//	}
//
// First the functions are matched.
//
//  1. Each is seated on the function that has its name (namesakes.go). That is final for run
//     and load. Today's Eval has none of the old body, so that seat is doubted.
//  2. The passes propose candidates for what is unmatched or doubted (passes.go). One finds
//     Exec by its instructions, and another because run calls it in Eval's place.
//  3. Each candidate is weighed (evidence.go). Exec has the whole body and the vote of the one
//     caller, and its name is unlike. The namesake has the name and nothing else.
//  4. The first rule that applies decides (rules.go). "keeps-name" does not, because the caller
//     has left the namesake. "same-body" accepts Exec as adjusted.
//  5. The match teaches that Eval is now Exec, which helps the other types' methods in the
//     next round (round.go). The rounds end when one finds nothing.
//
// Then each stack is carried, from its root (carry.go).
//
//  6. The old lines of run are aligned with today's (lines.go). Line +1 has kept most of its
//     words and its place between the signature and the brace.
//  7. Strategies look for the call (place.go). The first finds that this line can call Exec. If
//     it could not, later ones would try other lines, new helpers and variants of the callee.
//  8. If the call had no place, the reshapings would look for the callee's code in its callers
//     (inlined.go). If that failed too, the frame would be parked.
//
// The result is run+1 > (*T).Exec+1 > load, adjusted. This case is
// testdata/adapter_family.txtar, and that folder has one for every rule, pass and
// strategy. The numbers that they depend on are all in weights.go.
package match
