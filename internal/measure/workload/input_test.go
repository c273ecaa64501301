package workload

import (
	"io"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

// A run that has ended leaves a read of the source behind, which must not hold up the next run.
func TestInputIsRepeatedWhileItsSourceStaysOpen(t *testing.T) {
	source, feed := io.Pipe()
	in := NewInput(source)
	go func() { _, _ = io.WriteString(feed, "first") }()
	for range 2 {
		pipe, closeIt, err := in.open()
		scenario.Must(t, err)
		got := make([]byte, len("first"))
		if _, err := io.ReadFull(pipe, got); err != nil || string(got) != "first" {
			t.Errorf("got %q, %v", got, err)
		}
		closeIt()
	}

	go func() {
		_, _ = io.WriteString(feed, " second")
		_ = feed.Close()
	}()
	pipe, closeIt, err := in.open()
	scenario.Must(t, err)
	defer closeIt()
	if got, err := io.ReadAll(pipe); err != nil || string(got) != "first second" {
		t.Errorf("got %q, %v", got, err)
	}
}
