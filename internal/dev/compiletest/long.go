package compiletest

import (
	"os"
	"testing"
)

// longSetting is the environment variable that turns on the long tests. CI sets it to 1.
const longSetting = "PGOREFRESH_LONG_TESTS"

// Long reports whether the long tests are to run. Each of those compiles the standard library
// once more: for another platform, release of Go or profile than the other tests do.
func Long() bool { return os.Getenv(longSetting) == "1" }

// SkipUnlessLong marks a long test.
func SkipUnlessLong(t testing.TB) {
	t.Helper()
	if !Long() {
		t.Skipf("this compiles the standard library once more; set %s=1 to run it", longSetting)
	}
}
