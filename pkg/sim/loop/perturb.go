package loop

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/seed"
)

const (
	charsPerDose = 4 // the paper's nominal token
	homogeneous  = "adversarial_homogeneous"
	minPassage   = 50 // characters of an output that joins the pool
	poolFromStep = 20
)

// inject draws the text of a condition. It depends on the seed, the twins' key,
// the kind and the dose, and not on the memory policy, the model or the way of
// injecting, so those can be compared on the same texts. others is the pool
// less the trajectory's own family.
func inject(randomSeed int64, k Key, c Condition, others []string) (string, error) {
	rng := seed.Rand(randomSeed, "injection", k.Family, k.Item, k.Run, c.Kind, strconv.Itoa(c.Dose))
	size := charsPerDose * c.Dose
	switch {
	case c.Kind == "lorem":
		return lorem(rng, c.Dose), nil
	case c.Kind == "neutral":
		order := rng.Perm(len(neutralParagraphs))
		return fill(size, " ", func(i int) string { return neutralParagraphs[order[i%len(order)]] }), nil
	case len(others) == 0:
		return "", input.Errorf("%s needs text from a family other than %.80q; set perturbation.adversarial_source_experiment to a finished run, or give perturbation.pool", k.Condition, k.Family)
	case c.Kind == homogeneous:
		entry := others[rng.IntN(len(others))]
		return fill(size, "\n", func(int) string { return entry }), nil
	}
	drawn, short := map[int]bool{}, false
	text := fill(size, "\n\n", func(int) string {
		if short = len(drawn) == len(others); short {
			return strings.Repeat(" ", size) // ends the filling
		}
		i := rng.IntN(len(others))
		for drawn[i] {
			i = rng.IntN(len(others))
		}
		drawn[i] = true
		return others[i]
	})
	if short {
		return "", input.Errorf("%s needs %d characters, and the pool outside family %.80q has only %d; lower the dose, or use a larger source run",
			k.Condition, size, k.Family, utf8.RuneCountInString(strings.Join(others, "\n\n")))
	}
	return text, nil
}

// fill joins pieces until they reach size characters, and fits them to that.
// Size 0 gives one whole piece.
func fill(size int, separator string, piece func(i int) string) string {
	pieces := []string{piece(0)}
	if size == 0 {
		return pieces[0]
	}
	for chars := utf8.RuneCountInString(pieces[0]); chars < size; {
		pieces = append(pieces, piece(len(pieces)))
		chars += len(separator) + utf8.RuneCountInString(pieces[len(pieces)-1])
	}
	return fit(strings.Join(pieces, separator), size)
}

// fit cuts s at size characters, backs up to the last space if that lies beyond
// half of them, and ends it with a full stop.
func fit(s string, size int) string {
	cut := head(s, size)
	if len(cut) == len(s) {
		return s
	}
	if space := strings.LastIndexByte(cut, ' '); space >= 0 && 2*utf8.RuneCountInString(cut[:space]) > size {
		cut = cut[:space]
	}
	return strings.TrimRight(cut, ",;: ") + "."
}

// lorem draws max(5, ⌊dose/1.3⌋) words, or 70 without a dose, in sentences of eight.
func lorem(rng *rand.Rand, dose int) string {
	words := make([]string, 70)
	if dose > 0 {
		words = make([]string, max(5, dose*10/13))
	}
	for i := range words {
		if words[i] = loremWords[rng.IntN(len(loremWords))]; i%8 == 7 || i == len(words)-1 {
			words[i] += "."
		}
	}
	return strings.Join(words, " ")
}

// Pool returns the outputs that can serve another experiment as adversarial
// text: those of unperturbed trajectories from step 20 (or half way, in a run
// of under 40 steps), of 50 characters or more, and in a dialog role B's.
func (e *Experiment) Pool() (pool []Passage) {
	from := min(poolFromStep, e.Config.Steps/2)
	for _, t := range e.Trajectories {
		if t.Condition != Control {
			continue
		}
		for _, s := range t.Steps[min(from, len(t.Steps)):] {
			text := strings.TrimSpace(s.Output)
			if utf8.RuneCountInString(text) >= minPassage && (e.Config.Dialog == nil || strings.EqualFold(s.Role, e.Config.Dialog.B.Name)) {
				pool = append(pool, Passage{t.Family, text})
			}
		}
	}
	return pool
}

// pools gives each family the passages of the others. In a dry run, a source
// that has not been run yet is stood in for by filler.
func (c *Config) pools(dryRun bool) (byFamily map[string][]string, warning string, err error) {
	p := c.Perturbation
	if !slices.ContainsFunc(p.Conditions, func(name string) bool { return strings.HasPrefix(name, "adversarial") }) {
		return nil, "", nil
	}
	pool := slices.Clone(p.Pool)
	if p.Source != "" {
		switch source, err := openTexts(p.Source); {
		case err == nil && !source.Complete:
			return nil, "", input.Errorf("the adversarial source %s is unfinished or one shard; finish or merge it first", p.Source)
		case err == nil:
			pool = append(pool, source.Pool()...)
		case dryRun:
			warning = "the adversarial source has not been run, and its cost is not included: " + p.Source
			for range maxDose / 64 {
				pool = append(pool, Passage{Text: neutralParagraphs[len(pool)%len(neutralParagraphs)]})
			}
		default:
			return nil, "", input.Errorf("perturbation.adversarial_source_experiment: %w", err)
		}
	}
	byFamily = map[string][]string{}
	for _, f := range c.Families {
		for _, passage := range pool {
			if passage.Family != f.Name && !blank(passage.Text) {
				byFamily[f.Name] = append(byFamily[f.Name], strings.ToValidUTF8(passage.Text, "\uFFFD"))
			}
		}
	}
	return byFamily, warning, nil
}
