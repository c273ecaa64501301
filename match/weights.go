package match

// This file holds every number that the matcher's decisions depend on.

// tuned holds the weights and thresholds. All are shares between 0 and 1, or counts.
var tuned = weights{
	Body: bodyWeights{
		Weak:   0.3,  // Unrelated functions of one package rarely reach this.
		Fair:   0.5,  // A body with a third of its lines edited stays above this.
		Strong: 0.75, // Only a copy, or a member of the same family, reaches this.
		Edited: 0.95, // This is the most for an edited body, so that 1 means the same instructions.

		Takeover:     0.2,  // Another function must be this much more alike than the namesake to take the match from it.
		Family:       0.25, // A candidate's likeness means nothing if a function beside it comes within this,
		FamilyLength: 0.5,  // unless their lengths differ by more than this share

		SubstantialLines: 5,  // Fewer lines are often alike by chance,
		SubstantialCalls: 2,  // unless they have this many callees.
		LargeLines:       14, // No two functions have this many lines in common by chance,
		LargeCalls:       5,  // or this many callees.

		LikeLine:       0.5,  // the share of its words from which an edited line counts,
		LikeLineCredit: 0.85, // and how much it then counts beside an unchanged one
		LineWords:      5,    // A line counts by its words, up to this many.
		ExcerptWords:   2,    // A line of an excerpt that has kept no words counts as having these.

		TextBesideCalls: 0.5,  // Where the calls agree better than the text, the text counts this much,
		Calls:           0.3,  // and the calls this much,
		PerCall:         0.05, // plus this for each shared one, up to what the text leaves.
		ExcerptCalls:    0.8,  // An excerpt cannot show which calls are new, so its calls count less.

		ShapePerBlock: 0.05, // The same graph closes this much of the gap to 1 for each block,
		Shape:         0.5,  // up to this.
		ShapeBlocks:   4,    // Unrelated functions with fewer blocks often have the same graph.
		CommonBlocks:  2,    // Every function has a bare return and a loop head, which count for nothing.

		InsertedCall: 0.3,  // Without old text, a map, slice or select operation counts this much beside a call,
		ShiftedCall:  0.85, // and a call at another offset this much beside one that stayed.
	},
	Name: nameWeights{
		Same:     1,    // They differ only in style, and in what is known to be renamed.
		SameBare: 0.75, // They differ in their receivers too.
		Like:     0.5,  // They keep half their words.

		PerLetter: 1.5, // Unrelated names agree in a third of their letters, and so come to 0.
		AnyOrder:  0.8, // Shared words count this much if their order is ignored.

		// For a closure, its position takes the place of its name.
		SameParent:    0.3,  // It is only in the right function.
		Number:        0.5,  // It has the recorded number,
		NumberBesides: 0.2,  // which says less where the old code shows real positions.
		Place:         0.8,  // It is on the expected line,
		PlaceHalved:   2,    // or gets half of that if it is this many lines away.
		Order:         0.5,  // No line is expected, but it has its old line or its old rank,
		Only:          0.25, // or is the only closure.
	},
	Callers: callerWeights{
		Some:   0.3,  // Its callers call it somewhere.
		Strong: 0.65, // They call it where they called the old function.
		Sure:   0.9,  // Nearly all of them do, on the very line.

		// A caller's vote depends on where it makes the call.
		OnTheLine:   1,
		InItsPlace:  0.9, // at the old offset, between lines that moved alike
		InTheGap:    0.7, // between the lines that stayed on either side,
		GapCalls:    4,   // if no more than these calls are there
		InTheCaller: 0.35,
	},
	Score: scoreWeights{
		// The score is a mean in which the name and the callers each count once.
		Body:      2,
		LargeBody: 4,
		PerCallee: 0.7, // Without old text the body counts by its callees, up to LargeBody.
		File:      0.2, // for staying in its file
		Type:      0.5, // for staying with its receiver's type

		Margin: 0.06, // the lead that a match needs; a changed field in a short function costs about this
		Least:  0.4,  // Below this, weak clues of two kinds are not enough.
		Likely: 0.35, // From this on, a refused candidate is worth showing to the user.
	},
	Group: groupWeights{
		PackageNames: 3,       // This many shared names show that a package has moved to an unlike path.
		TypeMethods:  2,       // This many method names show that a type was renamed,
		Kept:         0.5,     // if they are this share of the missing ones,
		AlikeMethods: 1.0 / 3, // and this share of the methods have like bodies.
	},
	Fit: fitWeights{
		// These say how well one of today's calls fits a sampled callee.
		Exact:     1,
		Method:    0.9,  // an interface call of a method with its name
		Namesake:  0.7,  // a call of another function with its bare name
		Inserted:  0.6,  // an operation for which the compiler calls it
		Signature: 0.5,  // a call of a func value of its type
		NearName:  0.45, // a call of a function with a like name, and more for a nearer one
		Dynamic:   0.3,  // a call of a func value of unknown type
		Remote:    0.05, // It takes a method expression or assembly to get there.
	},
	Line: lineWeights{
		// Two lines score about 1 for each good reason to be tied.
		SameText:     0.3,
		PerWord:      0.2, // of the same text, up to 1 in all
		Words:        0.8, // for the share of their words that two edited lines have in common,
		LeastWords:   0.4, // if it is at least this
		Calls:        0.7, // for the share of their calls,
		HiddenCall:   0.2, // among which an inserted or deferred call counts this much
		SameBlock:    0.25,
		MostForCalls: 2, // Without old text, the fits of a line's sampled calls add up to at most this.

		Least: 0.28, // Two lines need this to be tied at all,
		Sure:  0.7,  // this to be sure without their neighbours,
		Moved: 1.1,  // and this to be tied out of order.

		Shift:         0.06,    // the price of a change in how far lines have moved,
		ShiftDoubling: 0.035,   // and of each doubling of that change
		ShiftFromFree: 1.0 / 8, // the part of it that is paid where no tied line comes before
		ShiftToNext:   0.5,     // the part of it that is paid to the next tied line

		DistinctWords: 3,   // This many words identify a line that makes no call.
		CopyWords:     0.6, // A line with this share of another's words is a copy of it.
		ExcerptSlack:  2,   // Neighbours in an excerpt may have come this many lines closer.
		Drift:         3,   // This many lines after the last tied one are taken to have moved with it.
		Covered:       0.5, // A function is found within another if this share of its lines is.
	},
	Place: placeWeights{
		// A place for a call scores about 1 if it is where it is expected, and says the same.
		Near:       0.55,
		NearHalved: 4,   // It gets half of Near if it is this many lines outside the expected stretch.
		Precision:  0.1, // This part of Near depends on the very line.
		Alike:      0.45,
		Unknown:    0.5, // how alike two lines are taken to be without old text
		Tied:       0.8, // how alike they are at least if the alignment with a helper ties them

		Only:   0.45, // No other line can make the call.
		Novel:  0.15, // No old line accounts for it.
		Taken:  0.15, // It loses this if an unchanged line does.
		Detour: 0.1,  // It loses this for each helper on the way after the first,
		Old:    0.2,  // and this if the helper is not new.
		Whole:  0.15, // for how much of the old function the helper has
		Branch: 0.15, // for how likely the branch that leads to it is, beside the likeliest

		Least:  0.5,  // It needs this to be taken as a guess,
		Strong: 0.75, // and this to count as adjusted.
	},
}

// These bound the work, so that it grows in step with the program.
const (
	// maxCandidates is how many functions one pass may propose for one node.
	maxCandidates = 8

	// maxAlike is how many functions may share a clue before it identifies none of them.
	maxAlike = 16

	// maxScanned bounds any list that is gone through for each function or line.
	maxScanned = 64

	// maxListed bounds the lists that are gone through less often.
	maxListed = 256

	// maxSearched is how many lines on each side of its old place a call is looked for.
	maxSearched = 256

	// maxCells bounds the pairs of lines compared in one gap. A larger gap is
	// compared along its diagonal only.
	maxCells = 1 << 16

	// maxAside is how many lines beside the expected ones still count as the place of a call.
	maxAside = 8

	// maxSharing is how many other lines may share the weight of one call.
	maxSharing = 3

	// maxHelperCallees is how many functions a helper may call if a vote is to go on to them.
	maxHelperCallees = 8

	// maxCallers and maxCallees bound the neighbours that are asked about one function.
	maxCallers = 24
	maxCallees = 24

	// maxSiblings is how many functions on each side of a candidate, by name, may be of its family.
	maxSiblings = 3

	// maxDepth allows for a wrapper, a helper and the helper's helper, and for as
	// many functions that were inlined into one another.
	maxDepth = 3

	// maxRounds bounds the chains of renames that teach further renames.
	maxRounds = 12

	// maxPoolLines is how much code is modelled on the mere chance that it holds a
	// renamed function; it takes about half a second. Beyond it, only what names and
	// the call graph point to is modelled. Each line of the sought functions allows
	// for poolPerLine more.
	maxPoolLines = 30_000
	poolPerLine  = 4

	// nameEnd is how many letters at each end of a name are indexed. One end survives a typo.
	nameEnd = 4
)

type weights struct {
	Body    bodyWeights
	Name    nameWeights
	Callers callerWeights
	Score   scoreWeights
	Group   groupWeights
	Fit     fitWeights
	Line    lineWeights
	Place   placeWeights
}

type bodyWeights struct {
	Weak, Fair, Strong, Edited, Takeover, Family, FamilyLength float64
	SubstantialLines, SubstantialCalls, LargeLines, LargeCalls int
	LikeLine, LikeLineCredit, LineWords, ExcerptWords          float64
	TextBesideCalls, Calls, PerCall, ExcerptCalls              float64
	ShapePerBlock, Shape, InsertedCall, ShiftedCall            float64
	ShapeBlocks, CommonBlocks                                  int
}

type nameWeights struct {
	Same, SameBare, Like, PerLetter, AnyOrder                          float64
	SameParent, Number, NumberBesides, Place, PlaceHalved, Order, Only float64
}

type callerWeights struct {
	Some, Strong, Sure, OnTheLine, InItsPlace, InTheGap, InTheCaller float64
	GapCalls                                                         int
}

type scoreWeights struct {
	Body, LargeBody, PerCallee, File, Type, Margin, Least, Likely float64
}

type groupWeights struct {
	PackageNames, TypeMethods int
	Kept, AlikeMethods        float64
}

type fitWeights struct {
	Exact, Method, Namesake, Inserted, Signature, NearName, Dynamic, Remote float64
}

type lineWeights struct {
	SameText, PerWord, Words, LeastWords, Calls, HiddenCall, SameBlock, MostForCalls float64
	Least, Sure, Moved, Shift, ShiftDoubling, ShiftFromFree, ShiftToNext             float64
	CopyWords, Covered                                                               float64
	DistinctWords, ExcerptSlack, Drift                                               int
}

type placeWeights struct {
	Near, NearHalved, Precision, Alike, Unknown, Tied             float64
	Only, Novel, Taken, Detour, Old, Whole, Branch, Least, Strong float64
}
