// Package tipping asks what moves the majority of a society of agents, and when
// it stops moving.
//
// [Doses] holds some agents against the majority, and finds how many it takes to
// flip it. [Forks] restarts recorded episodes from each round, and finds when
// their final majority became settled. Both run a surrogate on situations that
// nobody recorded, so their results are extrapolations. [Response.Check] puts
// chosen doses to the agents themselves.
//
// Intervals come from a jackknife over questions that fits the policy again each
// time, so more rollouts do not shrink them to nothing. They assume that the
// policy has the right form. docs/tipping.md has the definitions.
package tipping
