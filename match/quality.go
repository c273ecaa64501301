package match

import "github.com/pgorefresh/pgorefresh/internal/quality"

// A Quality says how a count got to where it is, after GCC's profile counts.
// Better qualities are greater, so counts combine with min.
type Quality = quality.Quality

// The qualities.
const (
	Unmatched = quality.Unmatched // it has no place in today's code
	Guessed   = quality.Guessed   // a weak match, or inferred
	Adjusted  = quality.Adjusted  // moved or renamed, on structural evidence
	Precise   = quality.Precise   // its site is unchanged
	Unchecked = quality.Unchecked // passed through, because the code cannot be seen
)
