//go:build !linux || !(amd64 || arm64)

package sandbox

import (
	"context"
	"errors"

	"github.com/durableclause/durableclause/internal/process"
)

var errNoLandlock = errors.New("it is used only on amd64 and arm64")

func detectLandlock(context.Context) (Sandbox, error) { return Sandbox{}, errNoLandlock }

func (Sandbox) runLandlocked(context.Context, Spec, string, process.Spec) (process.Result, error) {
	return process.Result{}, errNoLandlock
}
