package runflags

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/spf13/pflag"
)

// noLimit lifts a limit that an earlier run, batch or schedule had.
const noLimit = "none"

// limitFlag is a budget. Its value is zero for no limit, which a user must ask for by name: one who types 0 means to spend nothing.
type limitFlag[T int64 | float64 | time.Duration] struct {
	value *T
	kind  string
	parse func(string) (T, error)
}

func tokenLimit(value *int64) pflag.Value {
	return limitFlag[int64]{value: value, kind: "int", parse: func(text string) (int64, error) { return strconv.ParseInt(text, 0, 64) }}
}

func costLimit(value *float64) pflag.Value {
	return limitFlag[float64]{value: value, kind: "float", parse: func(text string) (float64, error) { return strconv.ParseFloat(text, 64) }}
}

func timeLimit(value *time.Duration) pflag.Value {
	return limitFlag[time.Duration]{value: value, kind: "duration", parse: time.ParseDuration}
}

func (f limitFlag[T]) Set(text string) error {
	if text == noLimit {
		*f.value = 0
		return nil
	}
	limit, err := f.parse(text)
	if err != nil {
		return err
	}
	if limit <= 0 || math.IsNaN(float64(limit)) || math.IsInf(float64(limit), 1) {
		return errors.New("it must be more than zero, or " + noLimit + " for no limit")
	}
	*f.value = limit
	return nil
}

func (f limitFlag[T]) String() string {
	if *f.value == 0 {
		return ""
	}
	return fmt.Sprint(*f.value)
}

func (f limitFlag[T]) Type() string { return f.kind }

// limitVar adds a flag as pflag's IntVar and its like do.
func limitVar[T int64 | float64 | time.Duration](set *pflag.FlagSet, newValue func(*T) pflag.Value) func(*T, string, T, string) {
	return func(value *T, name string, initial T, usage string) {
		*value = initial
		set.Var(newValue(value), name, usage)
	}
}
