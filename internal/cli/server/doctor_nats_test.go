package server

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"
)

func TestAFailureDuringAnOutageIsTriedAgain(t *testing.T) {
	const never = time.Hour
	for name, c := range map[string]struct {
		outageFrom, outageTo, worksFrom time.Duration
		want                            error
		wantTries                       int
	}{
		"no outage":                         {worksFrom: never, want: io.EOF, wantTries: 1},
		"it ends during the try":            {outageTo: time.Millisecond, worksFrom: time.Millisecond, wantTries: 2},
		"it begins during the try":          {outageFrom: time.Millisecond, outageTo: 2 * time.Second, worksFrom: 2 * time.Second, wantTries: 3},
		"the failure outlasts it":           {outageTo: time.Second, worksFrom: never, want: io.EOF, wantTries: 2},
		"it outlasts the time that is left": {outageTo: never, worksFrom: never, want: io.EOF, wantTries: 5},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
				defer cancel()
				start := time.Now()
				tries := 0
				isOutage := func() bool { return time.Since(start) >= c.outageFrom && time.Since(start) < c.outageTo }
				_, err := retryDuring(ctx, isOutage, func() (string, error) {
					tries++
					defer time.Sleep(time.Second)
					if time.Since(start) < c.worksFrom {
						return "", io.EOF
					}
					return "", nil
				})
				if !errors.Is(err, c.want) || tries != c.wantTries {
					t.Errorf("got %v after %d tries; want %v after %d", err, tries, c.want, c.wantTries)
				}
			})
		})
	}
}
