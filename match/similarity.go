package match

import (
	"math"
	"math/bits"
	"path"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// Levels of evidence, for the passes' rules. Unrelated functions of one package
// rarely reach weakBody, and a body with a third of its lines edited stays
// above fairBody.
const (
	weakBody   = 0.3
	fairBody   = 0.5
	strongBody = 0.75
	editedBody = 0.95 // the most for an edited body, so that 1 means the same instructions

	someGraph   = 0.3  // its callers call it somewhere
	strongGraph = 0.65 // they call it where they called the old function
	sureGraph   = 0.9  // nearly all of them do, on the very line
)

// plausibleBody reports whether the bodies do not speak against c.
func (c Candidate) plausibleBody() bool { return c.Body < 0 || c.Body >= weakBody }

// convincingBody reports whether the bodies are enough for c. It takes more if
// the callers were asked and none agrees.
func (c Candidate) convincingBody() bool {
	return c.Body >= fairBody && c.Graph != 0 || c.Body >= strongBody
}

// weigh gathers the evidence that n became f.
func (m *matcher) weigh(n *node, f *ssacfg.Func, callers poll) Candidate {
	c := Candidate{Func: f, Body: m.bodySimilarity(n, f), Name: m.nameSimilarity(n, f), Graph: callers.agreement(f)}
	if n.parent != nil && f.Parent != nil {
		c.Name = m.position(n, f)
	}
	sum, weight := c.Name, 1.0
	if c.Body >= 0 {
		w := 2.0
		if !sameScheme(n.old, f) && n.parent == nil {
			w = min(2, 0.7*float64(len(n.callees)+len(n.old.Blocks)))
		}
		sum, weight = sum+w*c.Body, weight+w
	}
	if c.Graph >= 0 {
		sum, weight = sum+c.Graph, weight+1
	}
	const placeWeight = 0.2 // for staying in its file, and with its type
	if weight += placeWeight; sameFile(n.old, f) {
		sum += placeWeight
	}
	if from, to := receiver(n.name), receiver(f.Name); n.parent == nil && from != "" {
		if weight += placeWeight; m.sameType(from, to) {
			sum += placeWeight
		}
	}
	c.Score = sum / weight
	return c
}

func sameFile(old, f *ssacfg.Func) bool { return path.Base(old.File) == path.Base(f.File) }

// sameScheme reports whether the hashes of two functions can be compared.
func sameScheme(old, f *ssacfg.Func) bool {
	return old.Scheme != "" && old.Scheme == f.Scheme && len(old.Lines) > 0
}

// substantial reports whether n has enough code that no other function is
// likely to have the same by chance.
func (m *matcher) substantial(n *node) bool {
	return n.old.Span >= 4 && (len(n.old.Lines) >= 5 || n.old.Partial) || len(n.callees) >= 2
}

// bodySimilarity says how much of n's code f has, and the other way round. It
// is negative if nothing is known of n's code.
func (m *matcher) bodySimilarity(n *node, f *ssacfg.Func) float64 {
	if f.Lines == nil {
		if f.External || f.Closures != nil {
			return -1
		}
		return 0
	}
	if sameScheme(n.old, f) && n.old.Strict == f.Strict && m.callsAgree(n, f) {
		return 1
	}
	if !sameScheme(n.old, f) {
		return m.callSimilarity(n, f)
	}
	key := pairKey{n: n, f: f}
	similarity, ok := m.bodies[key]
	if !ok {
		similarity = textSimilarity(n.old, f)
		m.bodies[key] = similarity
	}
	// A new way to handle errors, say, changes most lines and leaves the calls.
	if keys := m.callsOf(n.old); len(keys) > 0 {
		shared := m.shareCalled(keys, f) * float64(len(keys))
		overlap := shared / (float64(len(keys)+len(m.callsOf(f))) - shared)
		if n.old.Partial {
			overlap = max(overlap, 0.8*shared/float64(len(keys)))
		}
		similarity = max(similarity, 0.5*similarity+min(0.5, 0.3+0.05*shared)*min(1, overlap))
	}
	// Renaming every variable changes all lines, and renaming every callee too
	// leaves only the shape of the graph.
	if n.old.Loose == f.Loose && len(f.Blocks) >= minLooseBlocks {
		similarity += (1 - similarity) * min(0.5, float64(len(f.Blocks))/20)
	}
	return min(similarity, editedBody)
}

// callsAgree reports whether f calls what n did, allowing for the callees that
// are known to be renamed and for those that are still sought.
func (m *matcher) callsAgree(n *node, f *ssacfg.Func) bool {
	if n.old.Call == f.Call {
		return true
	}
	keys := slices.DeleteFunc(slices.Clone(m.callsOf(n.old)), func(key ssacfg.Key) bool {
		return key == n.key || m.substantial(n) && slices.ContainsFunc(n.callees, func(c *node) bool { return c.key == key && c.pending() })
	})
	return len(keys) == 0 || m.shareCalled(keys, f) == 1
}

// textSimilarity compares by lines or by blocks, whichever agree more. Of an
// excerpt, it asks how much is kept and whether the lengths agree.
func textSimilarity(old, f *ssacfg.Func) float64 {
	mask := hashMask(old)
	kept := coverage(old.Lines, f.Lines, mask)
	if old.Partial {
		return kept * math.Sqrt(float64(min(old.Span, f.Span)+1)/float64(max(old.Span, f.Span)+1))
	}
	lines := math.Sqrt(kept * coverage(f.Lines, old.Lines, mask))
	return max(lines, sharedBlocks(old, f))
}

// sharedBlocks is the share of both functions' blocks that the other has too.
func sharedBlocks(old, f *ssacfg.Func) float64 {
	if len(old.Blocks) < minLooseBlocks {
		return 0
	}
	left := make(map[ssacfg.Hash]int, len(old.Blocks))
	for _, b := range old.Blocks {
		left[content(b)]++
	}
	shared := 0
	for _, b := range f.Blocks {
		if left[content(b)]--; left[content(b)] >= 0 {
			shared++
		}
	}
	// Every function has bare returns and loop heads, so the first few count for nothing.
	const common = 2
	return float64(max(0, shared-common)) / float64(max(len(old.Blocks), len(f.Blocks))-common)
}

// coverage is the share of the words on lines that stand on a like line of others.
func coverage(lines, others []*ssacfg.Line, mask ssacfg.Hash) float64 {
	texts := make(map[ssacfg.Hash]bool, len(others))
	for _, l := range others {
		texts[l.Text&mask] = true
	}
	var sum, total float64
	for i, l := range lines {
		weight := float64(min(bits.OnesCount32(l.Words), 5))
		if l.Words == 0 && i > 0 && i < len(lines)-1 { // an excerpt keeps few words
			weight = 2
		}
		if i == 0 && l.Offset == 0 && len(lines) > 1 { // the parameters
			weight = min(weight, 1)
		}
		total += weight
		if texts[l.Text&mask] {
			sum += weight
			continue
		}
		best, mid := 0.0, i*len(others)/len(lines)
		for _, o := range others[max(0, mid-maxScanned):min(len(others), mid+maxScanned)] {
			best = max(best, wordSimilarity(l, o))
		}
		if best >= 0.5 {
			sum += weight * best * 0.85
		}
	}
	if total == 0 {
		return 0
	}
	return sum / total
}

// wordSimilarity is the share of the words on two lines that both have.
func wordSimilarity(a, b *ssacfg.Line) float64 {
	if a.Words == 0 || b.Words == 0 {
		return 0
	}
	return float64(bits.OnesCount32(a.Words&b.Words)) / float64(bits.OnesCount32(a.Words|b.Words))
}

// hashMask selects the bits of a line's hash that the old function has.
func hashMask(old *ssacfg.Func) ssacfg.Hash {
	if old.Partial {
		return math.MaxUint16
	}
	return math.MaxUint32
}

// callSimilarity compares by the calls alone: whether f can make those that n
// is known to make, and whether at the same offsets.
func (m *matcher) callSimilarity(n *node, f *ssacfg.Func) float64 {
	var sum, total float64
	for _, l := range n.old.Lines {
		for _, c := range n.calls[l.Offset] {
			weight := 1.0
			if compiler.MayInsert(n.name, c.name) {
				if weight = 0.3; !compiler.IsOperation(c.name) {
					continue
				}
			}
			best := 0.0
			for _, other := range f.Lines {
				level := 0.0
				for _, s := range other.Sites {
					if level = max(level, m.fit(s, c)); c == n && m.callee(s) == f {
						level = exactFit
					}
				}
				if other.Offset != l.Offset {
					level *= 0.85
				}
				best = max(best, level)
			}
			sum, total = sum+weight*best, total+weight
		}
	}
	if keys := m.callsOf(n.old); len(keys) > 0 {
		weight := float64(len(keys))
		sum, total = sum+weight*m.shareCalled(keys, f), total+weight
	}
	if total == 0 {
		return -1
	}
	return sum / total
}
