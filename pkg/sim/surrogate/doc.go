// Package surrogate fits cheap policies to a society of agents and rolls them out.
//
// A [Policy] learns from a [Sample] of transitions and gives a [Rule]: the
// probability that one agent next holds +1. [Simulate] applies a rule to all
// agents at once, round after round, from a [Start].
//
// A policy of your own is a list of columns ([Logistic]), a function ([Fixed]),
// or any type with the two methods of [Policy]. Rules that are linear in this
// package's columns run on vector kernels. Functions of yours are called from
// several goroutines at once.
package surrogate
