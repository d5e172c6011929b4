// Command loops times one fit for bench/loops.py, and prints the result as JSON.
//
//	loops basis EMBEDDINGS.npy
//	loops ed50 COUNTS.json
package main

import (
	"encoding/json"
	"log"
	"os"
	"syscall"
	"time"

	"github.com/agentdyn/agentdyn/internal/npy"
	"github.com/agentdyn/agentdyn/pkg/stats/basis"
	"github.com/agentdyn/agentdyn/pkg/stats/ed50"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: loops basis|ed50 FILE")
	}
	task := ed50Task
	if os.Args[1] == "basis" {
		task = basisTask
	}
	fit := task(os.Args[2])
	start := cpuSeconds()
	result := fit()
	result["cpu"] = cpuSeconds() - start
	check(json.NewEncoder(os.Stdout).Encode(result))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// basisTask loads the matrix first, as the peer does.
func basisTask(path string) func() map[string]float64 {
	file, err := npy.Open(path)
	check(err)
	x := make(basis.Matrix, file.Rows)
	for i := range x {
		x[i] = make([]float32, file.Columns)
		check(file.Row(i, x[i]))
	}
	return func() map[string]float64 {
		b, _, err := basis.Fit(x, basis.Options{})
		check(err)
		explained := 0.0
		for _, v := range b.Variance {
			explained += v
		}
		return map[string]float64{"inertia": b.Inertia, "variance": explained}
	}
}

// ed50Task times all of Fit: the shape tests and the profile interval too.
func ed50Task(path string) func() map[string]float64 {
	text, err := os.ReadFile(path)
	check(err)
	var counts []ed50.Count
	check(json.Unmarshal(text, &counts))
	return func() map[string]float64 {
		e, err := ed50.Fit(counts, ed50.Options{Method: ed50.LeastSquares, Draws: 1000})
		check(err)
		if e.Bootstrap == nil {
			log.Fatal("no bootstrap: ", e)
		}
		return map[string]float64{"median": e.Bootstrap.MedianMidpoint}
	}
}
