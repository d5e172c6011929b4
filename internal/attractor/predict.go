package attractor

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

const maxFolds = 5

// Example is an early point of a trajectory, with the basin that it ended in.
type Example struct {
	Point  []float64
	Class  int
	Family string
}

// Accuracy is the share of held-out examples classed correctly.
type Accuracy struct {
	Stratified float64 // folds balance the classes
	Grouped    float64 // folds hold out whole families; NaN for a single family
	Majority   float64 // the share of the commonest class, which needs no prediction
}

// Predictability cross-validates a multinomial logistic regression over up to
// five folds. It drops classes of one example; with fewer than two classes left
// there is nothing to predict, and the accuracies are NaN.
func Predictability(examples []Example) (Accuracy, error) {
	sizes := map[int]int{}
	for _, e := range examples {
		sizes[e.Class]++
	}
	examples = slices.DeleteFunc(slices.Clone(examples), func(e Example) bool { return sizes[e.Class] < 2 })
	slices.SortStableFunc(examples, func(a, b Example) int { return cmp.Compare(a.Class, b.Class) })
	a := Accuracy{math.NaN(), math.NaN(), math.NaN()}
	if len(examples) == 0 {
		return a, nil
	}
	smallest, largest, families := len(examples), 0, map[string]int{}
	for _, e := range examples {
		smallest, largest = min(smallest, sizes[e.Class]), max(largest, sizes[e.Class])
		if _, seen := families[e.Family]; !seen {
			families[e.Family] = len(families)
		}
	}
	if a.Majority = float64(largest) / float64(len(examples)); largest == len(examples) {
		return a, nil
	}
	var err error
	a.Stratified, err = crossValidate(examples, min(maxFolds, smallest), func(i int) int { return i })
	if err == nil && len(families) > 1 {
		a.Grouped, err = crossValidate(examples, min(maxFolds, len(families)), func(i int) int { return families[examples[i].Family] })
	}
	return a, err
}

// crossValidate deals the examples' groups into folds in turn.
func crossValidate(examples []Example, folds int, group func(i int) int) (float64, error) {
	correct := 0
	for fold := range folds {
		var train, test []Example
		for i, e := range examples {
			if group(i)%folds == fold {
				test = append(test, e)
			} else {
				train = append(train, e)
			}
		}
		model, err := fitSoftmax(train)
		if err != nil {
			return 0, err
		}
		for _, e := range test {
			if model.classes[floats.MaxIdx(model.scores(e.Point))] == e.Class {
				correct++
			}
		}
	}
	return float64(correct) / float64(len(examples)), nil
}

// softmax holds, for each class, its weights and then its intercept.
type softmax struct {
	classes []int
	theta   []float64
}

func (m softmax) scores(point []float64) []float64 {
	scores := make([]float64, 0, len(m.classes))
	for w := range slices.Chunk(m.theta, len(point)+1) {
		scores = append(scores, floats.Dot(w[:len(point)], point)+w[len(point)])
	}
	return scores
}

// loss is Σ −ln p(class) + ‖weights‖²/2, scikit-learn's objective at C = 1. It fills gradient.
func (m softmax) loss(examples []Example, gradient []float64) (loss float64) {
	d := len(examples[0].Point)
	for i, w := range m.theta {
		if gradient[i] = 0; i%(d+1) < d {
			gradient[i], loss = w, loss+w*w/2
		}
	}
	for _, e := range examples {
		scores := m.scores(e.Point)
		total := floats.LogSumExp(scores)
		for c, score := range scores {
			residual := math.Exp(score - total)
			if m.classes[c] == e.Class {
				residual, loss = residual-1, loss+total-score
			}
			floats.AddScaled(gradient[c*(d+1):][:d], residual, e.Point)
			gradient[c*(d+1)+d] += residual
		}
	}
	return loss
}

// fitSoftmax takes examples sorted by class.
func fitSoftmax(examples []Example) (softmax, error) {
	var classes []int
	for _, e := range examples {
		classes = append(classes, e.Class)
	}
	classes = slices.Compact(classes)
	size := len(classes) * (len(examples[0].Point) + 1)
	scratch := make([]float64, size)
	problem := optimize.Problem{
		Func: func(theta []float64) float64 { return softmax{classes, theta}.loss(examples, scratch) },
		Grad: func(gradient, theta []float64) { softmax{classes, theta}.loss(examples, gradient) },
	}
	settings := &optimize.Settings{GradientThreshold: 1e-5 * float64(len(examples)), MajorIterations: 1000}
	result, err := optimize.Minimize(problem, make([]float64, size), settings, &optimize.LBFGS{})
	if err != nil {
		return softmax{}, fmt.Errorf("predicting the late basin: %w", err)
	}
	return softmax{classes, result.X}, nil
}
