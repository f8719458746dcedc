// Package refuse marks an error as a mistake in what was asked, and leaves its message as it is.
package refuse

import (
	"errors"
	"fmt"
)

// ErrRefused is what errors.Is finds in every error of this package.
var ErrRefused = errors.New("refused")

type refusal struct{ error }

func (r refusal) Unwrap() []error { return []error{ErrRefused, r.error} }

// Wrap marks an error, which must not be nil.
func Wrap(err error) error { return refusal{err} }

// Errorf is fmt.Errorf for a refusal.
func Errorf(format string, args ...any) error { return Wrap(fmt.Errorf(format, args...)) }
