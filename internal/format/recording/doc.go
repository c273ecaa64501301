// Package recording is the file format of a refreshed profile, which
// docs/format.md describes. It knows nothing of source code or of matching.
//
// A [Recording] is one profiling run. A [Build] is an executable that was profiled, with
// the samples of all its recordings and one snapshot of its code. A recording of several
// instances of a server may have several builds, so the two meet in a [Part].
//
// A refreshed profile has its frames where today's code has them, and every
// changed frame keeps its [Origin]. [Open] undoes the changes, and so gets the
// samples back as they were taken. A [Builder] writes frames with their
// origins, and [Annotate] adds the [State] and the snapshots.
package recording
