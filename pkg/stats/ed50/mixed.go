package ed50

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/agentdyn/agentdyn/internal/input"
)

// MixedFit is a logistic regression with normal random intercepts for the
// family and for the item within it:
//
//	logit p = Intercept + Slope·log₁₀(dose) + u_family + v_item
//
// Its curve runs from 0 to 1, so it misfits rates with a floor or a ceiling.
type MixedFit struct {
	Status Status
	// Crossing is 10^(−Intercept/Slope), the ED50 of a typical family (u = v =
	// 0) and not that of the pooled rate. It is NaN unless Status is Estimated.
	Crossing float64
	// Lo and Hi are Fieller's 95% limits, with Student's t on families − 1
	// degrees of freedom. Beyond the tested doses they are 0 and +Inf.
	Lo, Hi           float64
	Intercept, Slope float64
	FamilySD, ItemSD float64 // 0 where the counts name no families, or no items
	Loss             float64 // −ln L without binomial coefficients
}

// String gives the finding in one line.
func (m *MixedFit) String() string {
	name := "mixed-effects logistic"
	if m.FamilySD == 0 && m.ItemSD == 0 {
		name = "plain logistic"
	}
	if m.Status != Estimated {
		return "no crossing by logistic regression: " + string(m.Status)
	}
	limit := func(v float64) string {
		if bound(v) == nil {
			return "beyond the tested doses"
		}
		return short(v)
	}
	return fmt.Sprintf("crossing by %s regression %s (95%% interval %s to %s)", name, short(m.Crossing), limit(m.Lo), limit(m.Hi))
}

// Mixed fits a [MixedFit] by maximum likelihood under Laplace's approximation.
// Without families and items it is ordinary logistic regression. Rates that do
// not rise get the status that [Fit] gives them, and NaN for every number.
func Mixed(counts []Count) (*MixedFit, error) {
	g, err := newGrid(counts)
	if err != nil {
		return nil, err
	}
	points, _ := g.pool(nil)
	nan := math.NaN()
	m := &MixedFit{TooFewDoses, nan, nan, nan, nan, nan, nan, nan, nan}
	if len(points) > 1 {
		m.Status, _ = shape(points, g.dispersion(points))
	}
	if m.Status == Estimated && separated(points) {
		m.Status = Step
	}
	if m.Status != Estimated {
		return m, nil
	}
	first, last := g.doses[0], g.doses[len(g.doses)-1]
	centre := math.Log10(first*last) / 2
	model := nest(counts, centre)
	theta, covariance, err := model.fit()
	if err != nil {
		return nil, err
	}
	m.Intercept, m.Slope, m.Loss = theta[0]-theta[1]*centre, theta[1], model.loss(theta)
	m.FamilySD, m.ItemSD = model.deviations(theta)
	critical := distuv.UnitNormal.Quantile(0.975)
	if len(model.families) > 1 {
		critical = distuv.StudentsT{Sigma: 1, Nu: float64(len(model.families) - 1)}.Quantile(0.975)
	}
	lo, hi := fieller(theta[0], theta[1], covariance, critical)
	m.Lo, m.Hi = censor(math.Pow(10, centre+lo), first, last), censor(math.Pow(10, centre+hi), first, last)
	switch crossing := math.Pow(10, -m.Intercept/m.Slope); {
	case m.Slope <= 0:
		m.Status, m.Lo, m.Hi = Flat, nan, nan
	case crossing < first:
		m.Status = AlreadyAbove
	case crossing > last:
		m.Status = NotReached
	default:
		m.Crossing = crossing
	}
	return m, nil
}

func censor(dose, first, last float64) float64 {
	switch {
	case dose < first:
		return 0
	case dose > last:
		return math.Inf(1)
	}
	return dose
}

// separated reports whether no event has a lower dose than any non-event, in
// which case the likeliest slope is infinite.
func separated(points []point) bool {
	firstEvent := slices.IndexFunc(points, func(p point) bool { return p.k > 0 })
	return !slices.ContainsFunc(points[firstEvent+1:], func(p point) bool { return p.k < p.n })
}

// fieller solves (a + b·x)² = critical²·Var(a + b·x) for x.
func fieller(a, b float64, v mat.Symmetric, critical float64) (lo, hi float64) {
	c2 := critical * critical
	qa, qb, qc := b*b-c2*v.At(1, 1), a*b-c2*v.At(0, 1), a*a-c2*v.At(0, 0)
	if qa <= 0 {
		return math.Inf(-1), math.Inf(1)
	}
	root := math.Sqrt(qb*qb - qa*qc)
	return (-qb - root) / qa, (-qb + root) / qa
}

// nested holds points by family and item, with x = log₁₀(dose) − centre. Its
// parameters are the intercept, the slope, and a deviation for each level that
// has more than one member.
type nested struct {
	families [][][]point
	items    bool
}

func nest(counts []Count, centre float64) *nested {
	counts = slices.DeleteFunc(slices.Clone(counts), func(c Count) bool { return c.Dose == 0 || c.N == 0 })
	slices.SortFunc(counts, func(a, b Count) int {
		return cmp.Or(cmp.Compare(a.Family, b.Family), cmp.Compare(a.Item, b.Item), cmp.Compare(a.Dose, b.Dose))
	})
	m := new(nested)
	for i, c := range counts {
		newFamily := i == 0 || c.Family != counts[i-1].Family
		if newFamily {
			m.families = append(m.families, nil)
		}
		family := &m.families[len(m.families)-1]
		if newFamily || c.Item != counts[i-1].Item {
			*family, m.items = append(*family, nil), m.items || !newFamily
		}
		item := &(*family)[len(*family)-1]
		*item = append(*item, point{math.Log10(c.Dose) - centre, float64(c.N), float64(c.Events)})
	}
	return m
}

func (m *nested) deviations(theta []float64) (family, item float64) {
	if len(m.families) > 1 {
		family = math.Abs(theta[2])
	}
	if m.items {
		item = math.Abs(theta[len(theta)-1])
	}
	return family, item
}

// fit returns the parameters, and the covariance of the first two given the rest.
func (m *nested) fit() ([]float64, *mat.SymDense, error) {
	start := []float64{0, 1, 0.5, 0.5}[:2+one(len(m.families) > 1)+one(m.items)]
	settings := &optimize.Settings{Converger: &optimize.FunctionConverge{Absolute: 1e-10, Iterations: 40}, FuncEvaluations: 5000}
	result, err := optimize.Minimize(optimize.Problem{Func: m.loss}, start, settings, &optimize.NelderMead{SimplexSize: 0.5})
	if err != nil {
		return nil, nil, fmt.Errorf("ed50: mixed-effects fit: %w", err)
	}
	var hessian, covariance mat.SymDense
	fd.Hessian(&hessian, func(beta []float64) float64 {
		return m.loss(slices.Concat(beta, result.X[2:]))
	}, result.X[:2], &fd.Settings{Formula: fd.Central, Step: 1e-3})
	var factor mat.Cholesky
	if result.Status.Early() || !factor.Factorize(&hessian) || factor.InverseTo(&covariance) != nil {
		return nil, nil, input.Errorf("ed50: the mixed-effects likelihood has no finite maximum; test doses at which only some trials of a family respond")
	}
	return result.X, &covariance, nil
}

// loss is Laplace's approximation to −ln L.
func (m *nested) loss(theta []float64) (loss float64) {
	familySD, itemSD := m.deviations(theta)
	for _, items := range m.families {
		loss += familyLoss(items, theta[0], theta[1], familySD, itemSD)
	}
	return loss
}

// familyLoss is h + ½·ln det ∇²h at the minimum of
//
//	h(u, v) = −ln p(data | familySD·u + itemSD·v_i) + (u² + Σ v_i²)/2.
//
// ∇²h is an arrowhead matrix, so each Newton step takes linear time.
func familyLoss(items [][]point, intercept, slope, familySD, itemSD float64) float64 {
	var u, h, logDet float64
	v, gradient, weight := make([]float64, len(items)), make([]float64, len(items)), make([]float64, len(items))
	for range 100 {
		h, logDet = u*u/2, 0
		schur, reduced := 1.0, u
		for i, points := range items {
			loss, score, w := logistic(points, intercept+familySD*u+itemSD*v[i], slope)
			diagonal := 1 + itemSD*itemSD*w
			gradient[i], weight[i] = itemSD*score+v[i], w
			h, logDet = h+loss+v[i]*v[i]/2, logDet+math.Log(diagonal)
			schur += familySD * familySD * w / diagonal
			reduced += familySD * (score - itemSD*w*gradient[i]/diagonal)
		}
		logDet += math.Log(schur)
		du, longest := reduced/schur, 0.0
		for i, w := range weight {
			gradient[i] = (gradient[i] - familySD*itemSD*w*du) / (1 + itemSD*itemSD*w)
			longest = max(longest, math.Abs(familySD*du)+math.Abs(itemSD*gradient[i]))
		}
		if longest < 1e-9 {
			break
		}
		scale := min(1, 1/longest) // at most one logit a step, or Newton can overshoot
		u -= scale * du
		for i := range v {
			v[i] -= scale * gradient[i]
		}
	}
	return h + logDet/2
}

// logistic returns −ln L and its first two derivatives by the intercept.
func logistic(points []point, intercept, slope float64) (loss, score, weight float64) {
	for _, pt := range points {
		z := intercept + slope*pt.x
		e := math.Exp(-math.Abs(z))
		p := 1 / (1 + e)
		if z < 0 {
			p = e / (1 + e)
		}
		loss += pt.n*(max(z, 0)+math.Log1p(e)) - pt.k*z
		score += pt.n*p - pt.k
		weight += pt.n * p * (1 - p)
	}
	return loss, score, weight
}
