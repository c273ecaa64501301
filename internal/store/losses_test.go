package store

import (
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

// No refresh is known to lose anything in silence, so this hides the reasons of one that gave them.
func TestRefuseLossesStopsUnexplainedLoss(t *testing.T) {
	opts := bridge.Options{Dir: scenario.Example.Path("new"), Old: "none", Tags: new("prod")}
	held, _, err := bridge.Refresh(t.Context(), scenario.Example.Profile(t, "fresh"), opts)
	scenario.Must(t, err)
	old := []Source{Unsaved("default.pgo", held)}
	opts.Tags = new("")
	req := Request{Home: "default.pgo", Options: opts, Inputs: []Source{Unsaved("new", scenario.Example.Profile(t, "fresh2"))}}
	r, err := req.refresh(t.Context(), content{versions: old}, true)
	scenario.Must(t, err)
	scenario.Must(t, r.refuseLosses(old, false))

	r.Settings = nil
	if err := r.refuseLosses(old, false); err == nil || !strings.Contains(err.Error(), "lose the setting -tags") {
		t.Errorf("without a reason for the setting, got %v", err)
	}
	r.Dropped = nil
	if err := r.refuseLosses(old, false); err == nil || !strings.Contains(err.Error(), "lose recording ") {
		t.Errorf("without a reason for the recording, got %v", err)
	}
}
