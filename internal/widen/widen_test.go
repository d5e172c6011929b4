package widen

import "fmt"

func ExampleLevel() {
	// By hand: t is 2.776 on 4 degrees of freedom, and 2Φ(2.776·√1.25) − 1 = 2Φ(3.104) − 1.
	fmt.Printf("%.4f %.4f\n", Level(0.95, 5), Level(0.95, 100_000))
	// Output: 0.9981 0.9500
}
