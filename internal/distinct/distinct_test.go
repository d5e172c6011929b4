package distinct

import (
	"slices"
	"testing"
)

func TestKeysComeOnceInOrderOfFirstAppearance(t *testing.T) {
	length := func(word string) int { return len(word) }
	if got := Of([]string{"abc", "def", "", "a", "ghi", ""}, length); !slices.Equal(got, []int{3, 0, 1}) || Of(nil, length) != nil {
		t.Errorf("got %v", got)
	}
}
