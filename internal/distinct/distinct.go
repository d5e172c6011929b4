// Package distinct lists the different values that a key takes.
package distinct

// Of lists the keys of items, each once, in order of first appearance.
func Of[T any, K comparable](items []T, key func(T) K) (keys []K) {
	seen := map[K]bool{}
	for _, item := range items {
		// Equal keys mostly come in runs, which need no look-up.
		if k := key(item); (len(keys) == 0 || k != keys[len(keys)-1]) && !seen[k] {
			seen[k], keys = true, append(keys, k)
		}
	}
	return keys
}
