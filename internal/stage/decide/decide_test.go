package decide

import "testing"

func TestFourRules(t *testing.T) {
	for _, c := range []struct {
		name    string
		facts   Facts
		verdict Verdict
		reason  Reason
	}{
		{"a much worse fit", Facts{Gain: -30, OtherInputs: FirstRefresh}, Refuse, ""},
		{"one that a forbidden match explains", Facts{Gain: -30, LossExplained: true, OtherInputs: NewSettings}, Write, NewSettings},
		{"other settings, and excerpts fit a little less", Facts{Gain: -3, OtherInputs: NewSettings, OtherCode: CallsMoved}, Write, NewSettings},
		{"an edit has moved calls", Facts{OtherCode: CallsMoved}, Write, CallsMoved},
		{"nothing has changed", Facts{Gain: -3}, Keep, ""},
	} {
		if verdict, reason := c.facts.verdict(); verdict != c.verdict || reason != c.reason {
			t.Errorf("%s: got verdict %d for %q, want %d for %q", c.name, verdict, reason, c.verdict, c.reason)
		}
	}
}

func TestEffectOfEdits(t *testing.T) {
	for _, c := range []struct {
		name  string
		with  comparison
		gain  float64
		exact bool
		want  Reason
	}{
		{"the same code, matched again", comparison{current: true}, 30, true, ""},
		{"an edit has moved calls", comparison{}, 0, false, CallsMoved},
		{"an edit has moved none", comparison{sameCalls: true, samePlan: true}, 0, true, ""},
		{"excerpts match a little worse", comparison{}, -3, false, ""},
		{"an edit elsewhere", comparison{unedited: true}, 0, false, ""},
		{"an edit elsewhere has brought a callee back", comparison{unedited: true}, 3, false, CallsMoved},
		{"a few nested keys have moved", comparison{sameCalls: true, staleKeys: 10}, 0, false, ""},
		{"a few, before a build", comparison{sameCalls: true, staleKeys: 10}, 0, true, KeysMoved},
		{"many have", comparison{sameCalls: true, staleKeys: 30}, 0, false, KeysMoved},
		{"a type has grown into a buffer", comparison{unedited: true, sameCalls: true, unsafe: true}, 0, false, NewPlan},
		{"a close call has gone the other way", comparison{sameCalls: true}, 0, false, ""},
		{"a close call, before a build", comparison{sameCalls: true}, 0, true, NewPlan},
	} {
		if got := c.with.effectOfEdits(c.gain, c.exact); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
