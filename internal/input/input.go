// Package input marks errors that the user can mend by changing a file, a flag
// or an argument. The command exits with status 2 on these and 1 on any other.
package input

import (
	"errors"
	"fmt"
)

type mistake struct{ error }

func (m mistake) Unwrap() error { return m.error }

// Errorf is [fmt.Errorf] for bad input. The message names the place and the remedy.
func Errorf(format string, args ...any) error {
	return mistake{fmt.Errorf(format, args...)}
}

// IsBad reports whether err, or an error that it wraps, came from [Errorf].
func IsBad(err error) bool {
	return errors.As(err, new(mistake))
}
