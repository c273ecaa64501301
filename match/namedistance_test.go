package match

import "testing"

func TestNameDistance(t *testing.T) {
	m := &matcher{}
	for _, tt := range []struct {
		old, new string
		edits    int
	}{
		{"p.scanobject", "p.scanObject", 0},
		{"p.yaml_parser_scan_plain_scalar", "q.(*Parser).scanPlainScalar", 1},
		{"p.T.Len", "p.(*T).Len", 0},
		{"p.(*parser).next", "p.(*Lexer).next", 1},
		{"p.colour", "p.color", 1},
	} {
		if got, _ := m.nameDistance(tt.old, tt.new); got != tt.edits {
			t.Errorf("%s and %s are %d edits apart, want %d", tt.old, tt.new, got, tt.edits)
		}
	}
}
