package decide

import "testing"

func TestDecide(t *testing.T) {
	edited := Prior{SameTarget: true, Reusable: true}
	current := Prior{SameTarget: true, Reusable: true, Current: true}
	told := Prior{SameTarget: true, Reusable: true, Current: true, WorthLooking: true}
	older := Prior{SameTarget: true, Reusable: true, OlderMatcher: true}
	for _, c := range []struct {
		name  string
		facts Facts
		want  Verdict
	}{
		{"a new profile gets a snapshot", Facts{}, Write},
		{"a new profile that would fit less", Facts{Gain: -1}, Refuse},
		{"a new profile with a match forbidden", Facts{Prior: Prior{Overruled: true}, Gain: -50}, Write},
		{"the draft would undo calls in code that cannot be read", Facts{Prior: Prior{Reusable: true, SameTarget: true}, Blind: true, Gain: 30}, Keep},
		{"nothing has changed", Facts{Prior: current, Gain: 30}, Keep},
		{"a search has found nothing new", Facts{Prior: told, Gain: 30}, Keep},
		{"the old source has turned up", Facts{Prior: told, Learned: true, Gain: -30}, Write},
		{"it improves only the snapshot", Facts{Prior: told, Learned: true, SameCalls: true, SameKeys: true}, Write},
		{"it replaces the excerpts", Facts{Prior: told, WholeCode: true}, Write},
		{"it is given a second time", Facts{Prior: told, WholeCode: true, SameCalls: true, SameKeys: true}, Keep},
		{"an edit has moved calls", Facts{Prior: edited}, Write},
		{"an edit has moved no call", Facts{Prior: edited, SameCalls: true, SameKeys: true}, Keep},
		{"an edit elsewhere, and excerpts that match otherwise", Facts{Prior: edited, Unmoved: true, Gain: -30}, Keep},
		{"an edit elsewhere has brought a callee back", Facts{Prior: edited, Unmoved: true, Gain: 3}, Write},
		{"a few nested keys have moved", Facts{Prior: edited, SameCalls: true, StaleKeys: 10}, Keep},
		{"many nested keys have moved", Facts{Prior: edited, SameCalls: true, Unmoved: true, StaleKeys: 30}, Write},
		{"a few have moved, before a build", Facts{Prior: Prior{SameTarget: true, Reusable: true, Exact: true}, SameCalls: true, StaleKeys: 10}, Write},
		{"a type has grown into a buffer", Facts{Prior: edited, Unmoved: true, Replanned: true}, Write},
		{"excerpts fit a little less", Facts{Prior: edited, Gain: -3}, Keep},
		{"excerpts fit much less", Facts{Prior: edited, Gain: -30}, Refuse},
		{"other settings, and excerpts fit a little less", Facts{Prior: Prior{SameTarget: true}, Gain: -3}, Write},
		{"a newer matcher withdraws a match", Facts{Prior: older, Gain: -30}, Write},
		{"a newer matcher agrees", Facts{Prior: older, SameCalls: true, SameKeys: true}, Keep},
		{"a newer matcher, for another platform", Facts{Prior: Prior{OlderMatcher: true}, Gain: -30}, Refuse},
	} {
		if got := verdictFor(c.facts); got != c.want {
			t.Errorf("%s: got verdict %d, want %d", c.name, got, c.want)
		}
	}
}

func TestReasonToWrite(t *testing.T) {
	edited := Prior{Refreshed: true, Reusable: true}
	current := Prior{Refreshed: true, Reusable: true, Current: true}
	for _, c := range []struct {
		name  string
		facts Facts
		want  Reason
	}{
		{"a raw profile", Facts{}, FirstRefresh},
		{"several raw profiles", Facts{Prior: Prior{OtherRecordings: true}}, NewRecordings},
		{"other settings, and an older matcher", Facts{Prior: Prior{Refreshed: true, OtherSettings: true, OlderMatcher: true}}, NewSettings},
		{"an older matcher", Facts{Prior: Prior{Refreshed: true, Reusable: true, OlderMatcher: true}}, NewMatcher},
		{"a damaged snapshot", Facts{Prior: Prior{Refreshed: true}}, MoreEvidence},
		{"the old source has turned up", Facts{Prior: current, Learned: true}, MoreEvidence},
		{"it has turned up, and code has been edited", Facts{Prior: edited, Learned: true}, CallsMoved},
		{"it has replaced the excerpts", Facts{Prior: current, WholeCode: true}, MoreEvidence},
		{"an edit has moved calls", Facts{Prior: edited}, CallsMoved},
		{"an edit has moved only nested keys", Facts{Prior: edited, SameCalls: true}, KeysMoved},
		{"a type has grown into a buffer", Facts{Prior: edited, Unmoved: true, Replanned: true}, NewPlan},
	} {
		if got := reasonToWrite(c.facts); got != c.want {
			t.Errorf("%s: got the reason %q, want %q", c.name, got, c.want)
		}
	}
}
