// Package recording is the file format of a refreshed profile, which
// docs/format.md describes. It knows nothing of source code or of matching.
//
// A refreshed profile has its frames where today's code has them, and every
// changed frame keeps its [Origin]. [Open] undoes the changes, and so gets each
// [Recording] back as it was taken. A [Builder] writes frames with their
// origins, and [Annotate] adds the [State] and the snapshots.
package recording
