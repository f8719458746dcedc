package peer

import (
	"io"
	"os"
	"time"

	"go.temporal.io/sdk/workflow"
)

// Text is a file that is read in parts.
type Text struct {
	Path      string
	Parts     int
	PartBytes int
}

// ReadParts is the workflow that reads each part in a local activity, and returns how many bytes it has read.
func ReadParts(ctx workflow.Context, text Text) (total int, err error) {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{StartToCloseTimeout: time.Minute})
	for i := range text.Parts {
		var part string
		if err := workflow.ExecuteLocalActivity(ctx, readPart, text, i).Get(ctx, &part); err != nil {
			return 0, err
		}
		total += len(part)
	}
	return total, nil
}

func readPart(text Text, number int) (string, error) {
	file, err := os.Open(text.Path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	part, err := io.ReadAll(io.NewSectionReader(file, int64(number*text.PartBytes), int64(text.PartBytes)))
	return string(part), err
}
