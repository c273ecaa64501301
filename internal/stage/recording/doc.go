// Package recording translates between pprof profiles and the matcher.
//
// A [Recording] is a profile as it was recorded. [Open] gets it from a fresh
// profile, or back out of a refreshed one, in which every changed frame keeps
// its recorded name and line. [Recording.Write] carries it to today's code.
// docs/format.md describes the annotations.
package recording
