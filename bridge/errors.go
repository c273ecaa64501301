package bridge

import "github.com/pgorefresh/pgorefresh/internal/problem"

// An Error is a failure or a warning. Its text names the cause and the way out,
// and its field Kind says what it is about. For a warning of the kind BadRename, its field
// Subject is the recorded name, and for OtherEnvironment it is the variable. Its
// method Inputs gives the indexes of the inputs that it is about, and is nil for all of them.
type Error = problem.Error

// An ErrorKind says what an [Error] is about. Later releases may add kinds.
type ErrorKind = problem.Kind

// The kinds of error and warning.
const (
	BadProfile        = problem.BadProfile        // an input is no usable CPU profile of this program
	NoSymbols         = problem.NoSymbols         // it has only addresses, and needs Options.OldBinary
	NoStartLines      = problem.NoStartLines      // it lacks start lines, and needs Options.Old or OldBinary
	Imprecise         = problem.Imprecise         // it lacks some lines, inline frames or names, which Options.OldBinary restores
	BadDrop           = problem.BadDrop           // Blend.Drop
	BadHalfLife       = problem.BadHalfLife       // Blend.HalfLife, or the one that the profile remembers
	Unrelated         = problem.Unrelated         // a recording has no samples in this program
	Misdated          = problem.Misdated          // a recording's time cannot be true, or a new one is too old to be kept
	NewerFormat       = problem.NewerFormat       // a later release has written an input
	EditedElsewhere   = problem.EditedElsewhere   // another tool has edited an input since its last refresh
	Repeated          = problem.Repeated          // an input has a recording that another has too
	BadCode           = problem.BadCode           // today's source cannot be loaded, or not all of it
	BadPlatform       = problem.BadPlatform       // Options.GOOS or GOARCH
	BadSetting        = problem.BadSetting        // another option is out of range
	BadBinary         = problem.BadBinary         // Options.Binary
	BadOld            = problem.BadOld            // Options.Old
	BadOldBinary      = problem.BadOldBinary      // Options.OldBinary
	BadRename         = problem.BadRename         // Options.Renames, or a rename that the profile remembers
	BadNoInline       = problem.BadNoInline       // Options.NoInline
	NoOldCode         = problem.NoOldCode         // git history or an old module cannot be had
	UnverifiedRelease = problem.UnverifiedRelease // an option needs a release of Go that is known
	Withdrawn         = problem.Withdrawn         // matches that an earlier release made are not confirmed
	OtherEnvironment  = problem.OtherEnvironment  // the profile remembers another build than the environment sets
	WorseFit          = problem.WorseFit          // the result fits less than the input
)
