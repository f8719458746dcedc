package api

// The names by which workers reach a gate.
const (
	// GateName is the workflow, which takes the model's name and whether it has a limit on calls at once.
	GateName = "Gate"
	// PauseSignal carries the end of a pause, and PauseMemo holds the latest of them.
	PauseSignal = "pause"
	PauseMemo   = "pausedUntil"
)
