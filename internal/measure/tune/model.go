package tune

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
)

// A model is a belief about what each choice adds to the logarithm of the CPU time,
// against the function's first choice. The belief is a normal distribution, and each race
// updates it by Bayes's rule, as a Kalman filter does.
type model struct {
	functions []bridge.Alternatives

	// The first unknown is the level of the latest race: the time that the plan of all first
	// choices would have had in it. The effects of all the choices follow. The effect of a
	// function's first choice is known to be 0.
	first      []int // the index of each function's first choice among them
	mean       []float64
	covariance [][]float64

	// The noise of one build in one round, as a sum of squares and its degrees of freedom.
	squares, freedom float64
}

const (
	level = 0 // the index of the level among the unknowns

	// An effect is expected to be within about baseEffect, and effectPerPromise more for
	// each unit of a function's promise. In benchmarks/pairs, a function with half of the
	// samples has been seen to gain or lose 7%.
	baseEffect       = 0.003
	effectPerPromise = 0.1

	// misfit is the standard deviation of a build's real time from the sum of its effects, which do not quite add up.
	misfit = 0.003
)

func newModel(functions []bridge.Alternatives) *model {
	m := &model{functions: functions}
	spreads := []float64{level: 0}
	for _, f := range functions {
		m.first = append(m.first, len(spreads))
		spreads = append(spreads, 0)
		for range f.Choices[1:] {
			spreads = append(spreads, baseEffect+effectPerPromise*f.Promise)
		}
	}
	m.mean = make([]float64, len(spreads))
	for i, spread := range spreads {
		m.covariance = append(m.covariance, make([]float64, len(spreads)))
		m.covariance[i][i] = spread * spread
	}
	return m
}

// observe updates the belief with a race of two or more plans.
func (m *model) observe(plans []plan, times []timing.Series) {
	// Only the differences within a round mean anything.
	builds, rounds := float64(len(plans)), float64(len(times[0]))
	relative := make([][]float64, len(plans))
	for round := range times[0] {
		centre := 0.0
		for _, series := range times {
			centre += math.Log(series[round]) / builds
		}
		for i, series := range times {
			relative[i] = append(relative[i], math.Log(series[round])-centre)
		}
	}
	means := make([]float64, len(plans))
	for i, values := range relative {
		for _, x := range values {
			means[i] += x / rounds
		}
		for _, x := range values {
			m.squares += (x - means[i]) * (x - means[i])
		}
	}
	m.freedom += (builds - 1) * (rounds - 1)

	m.forgetLevel()
	for i, p := range plans {
		m.update(m.unknownsOf(p), means[i], m.squares/m.freedom/rounds+misfit*misfit)
	}
}

// forgetLevel makes the level unknown again, since each race has its own.
func (m *model) forgetLevel() {
	for i := range m.mean {
		m.covariance[level][i], m.covariance[i][level] = 0, 0
	}
	m.mean[level], m.covariance[level][level] = 0, 1
}

// unknownsOf returns the unknowns whose sum is a plan's time.
func (m *model) unknownsOf(p plan) []int {
	unknowns := []int{level}
	for f, choice := range p {
		unknowns = append(unknowns, m.first[f]+choice)
	}
	return unknowns
}

// update takes in that the sum of some unknowns was seen to have a value, with noise of the given variance.
func (m *model) update(unknowns []int, value, variance float64) {
	surprise := value
	withSum := make([]float64, len(m.mean)) // the covariance of each unknown with the sum
	for _, u := range unknowns {
		surprise -= m.mean[u]
		for i := range withSum {
			withSum[i] += m.covariance[i][u]
		}
	}
	for _, u := range unknowns {
		variance += withSum[u]
	}
	for i := range m.mean {
		m.mean[i] += withSum[i] * surprise / variance
		for k := range m.mean {
			m.covariance[i][k] -= withSum[i] * withSum[k] / variance
		}
	}
}

// A change gives one function another choice.
type change struct {
	function, choice int
	gain, spread     float64 // the mean and the standard deviation of what it saves
}

// changes returns all the changes to a plan.
func (m *model) changes(from plan) []change {
	var all []change
	for f, current := range from {
		was := m.first[f] + current
		for choice := range m.functions[f].Choices {
			now := m.first[f] + choice
			if now != was {
				variance := m.covariance[now][now] + m.covariance[was][was] - 2*m.covariance[now][was]
				all = append(all, change{f, choice, m.mean[was] - m.mean[now], math.Sqrt(max(0, variance))})
			}
		}
	}
	return all
}

// A guess is a plan, with the mean and about the standard deviation of what it saves against another.
type guess struct {
	plan         plan
	gain, spread float64
}

// apply makes the changes that have a positive score, the highest first. It changes no two
// functions of which one may be inlined into the other, since their effects would not add up.
func (m *model) apply(from plan, score func(change) float64) guess {
	changes, scores := m.changes(from), map[change]float64{}
	for _, c := range changes {
		scores[c] = score(c)
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(scores[b], scores[a]) })
	to := guess{plan: slices.Clone(from)}
	var made []change
	for _, c := range changes {
		if scores[c] > 0 && !slices.ContainsFunc(made, func(other change) bool { return m.related(c.function, other.function) }) {
			made = append(made, c)
			to.plan[c.function] = c.choice
			to.gain, to.spread = to.gain+c.gain, math.Hypot(to.spread, c.spread)
		}
	}
	return to
}

func (m *model) related(a, b int) bool {
	f, g := m.functions[a], m.functions[b]
	return a == b || slices.Contains(f.Inlines, g.Function) || slices.Contains(g.Inlines, f.Function)
}

// draw gives each change a random gain from its distribution, and returns the plan that is best for those gains.
func (m *model) draw(from plan, random *rand.Rand) plan {
	return m.apply(from, func(c change) float64 { return c.gain + c.spread*random.NormFloat64() }).plan
}

// best returns the plan with the changes that are likely to gain.
func (m *model) best(from plan) guess {
	return m.apply(from, func(c change) float64 { return c.gain - c.spread })
}

// hope returns an optimistic estimate of what a change gains: two standard deviations above the mean.
func (c change) hope() float64 { return c.gain + 2*c.spread }

// mayGain reports whether the hope of some change is above the given share of the CPU time.
func (m *model) mayGain(from plan, share float64) bool {
	return slices.ContainsFunc(m.changes(from), func(c change) bool { return c.hope() > share })
}

// mostHopeful returns the plan with the one change that may gain most.
func (m *model) mostHopeful(from plan) plan {
	c := slices.MaxFunc(m.changes(from), func(a, b change) int { return cmp.Compare(a.hope(), b.hope()) })
	to := slices.Clone(from)
	to[c.function] = c.choice
	return to
}

// roundsToResolve returns the rounds of a race of two plans after which the 95% margin is
// half of a gain. A gain of that size is then nearly sure to be confirmed.
func (m *model) roundsToResolve(gain float64) int {
	marginOfOneRound := 2 * math.Sqrt(2*m.squares/m.freedom)
	ratio := marginOfOneRound / (max(gain, negligible) / 2)
	return max(minConfirmRounds, int(ratio*ratio))
}
