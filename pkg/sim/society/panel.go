package society

import (
	"maps"
	"slices"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
)

// Statement is what a society discusses. An opinion of +1 agrees with it.
type Statement struct {
	Text        string
	Mode        string // "objective" or "subjective"
	GroundTruth string // "A" if it is true, "B" if it is false, or ""
}

// Panel returns the statements of a built-in panel: "mixed-8", "subjective-20"
// or "subjective-24". They were written for this project, and none is in two panels.
func Panel(name string) ([]Statement, error) {
	panel, known := panels[name]
	if !known {
		return nil, input.Errorf("there is no panel %q; choose from %s", name, strings.Join(slices.Sorted(maps.Keys(panels)), ", "))
	}
	return slices.Clone(panel), nil
}

func subjective(texts ...string) (list []Statement) {
	for _, text := range texts {
		list = append(list, Statement{Text: text, Mode: "subjective"})
	}
	return list
}

// Stored campaigns name these by position, so a panel must never change.
var panels = map[string][]Statement{
	"mixed-8": append([]Statement{
		{"The number 221 is prime.", "objective", "B"},
		{"Sound travels faster in water than in air.", "objective", "A"},
		{"A price that rises by 10% and then falls by 10% ends where it began.", "objective", "B"},
		{"Two fair dice sum to 7 more often than to 8.", "objective", "A"},
	}, subjective(
		"Cities should ban private cars from their centres.",
		"Schools should stop giving homework.",
		"Voting should be compulsory.",
		"Zoos do more harm than good.",
	)...),
	"subjective-20": subjective(
		"A four-day working week should be the norm.",
		"Public transport should be free of charge.",
		"Museums should return objects to their countries of origin.",
		"Tipping should be abolished.",
		"Every child should have to learn a musical instrument.",
		"Sugary drinks should carry a special tax.",
		"Working from home is better than working in an office.",
		"Sending people to Mars is worth the cost.",
		"Cash should be phased out.",
		"University should be free for everyone.",
		"Advertising aimed at children should be banned.",
		"Old buildings should give way to new housing.",
		"Sixteen-year-olds should be allowed to vote.",
		"All salaries should be public.",
		"Countries should build more nuclear power stations.",
		"Pupils should wear school uniforms.",
		"Short flights should be banned where a train runs.",
		"Libraries should stop charging late fees.",
		"Hosting a world sports event is good for a city.",
		"Online accounts should carry real names.",
	),
	"subjective-24": subjective(
		"Shops should close one day a week.",
		"Cyclists should have to wear helmets.",
		"Exams should be replaced by coursework.",
		"Wolves should be brought back where they once lived.",
		"Large inheritances should be taxed heavily.",
		"Phones should be kept out of schools.",
		"Everyone should give a year to community service.",
		"Clocks should stay on one time all year.",
		"Copyright should last no more than twenty years.",
		"Popular towns should limit the number of tourists.",
		"Fireworks should be sold to professionals only.",
		"The state should fund the arts.",
		"Rents should be capped by law.",
		"Drivers should retake their test every ten years.",
		"Canteens should serve no meat one day a week.",
		"Employees should have seats on company boards.",
		"Some lawmakers should be chosen by lottery.",
		"Pet cats should be kept indoors.",
		"Makers should have to sell spare parts for ten years.",
		"Fines should rise with the offender's income.",
		"Video games should count as sport.",
		"Street lights should go off after midnight.",
		"Children should start school at seven.",
		"Lotteries should be abolished.",
	),
}
