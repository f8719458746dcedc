package jobs

import (
	"context"
	"fmt"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// Answers are those of a schedule's latest firing. They are kept apart from its runs, which may be deleted before the next.
type Answers struct {
	Time time.Time `json:"time"`
	// ByRow is by Row.Key, or by "" for a single run.
	ByRow map[string]string `json:"byRow"`
}

// AnswerOwners name the two sets of blobs that hold a schedule's Answers in turn, so that a crash leaves the old or the new.
func AnswerOwners(schedule string) []string {
	return []string{fmt.Sprint(api.ScheduleOwner(schedule), "@1"), fmt.Sprint(api.ScheduleOwner(schedule), "@2")}
}

// LatestAnswers returns a schedule's answers, which are empty at first.
func LatestAnswers(ctx context.Context, vault blob.Vault, schedule string) (Answers, error) {
	latest, _, err := findAnswers(ctx, vault, schedule)
	return latest, err
}

func findAnswers(ctx context.Context, vault blob.Vault, schedule string) (latest Answers, turn int, err error) {
	for i, owner := range AnswerOwners(schedule) {
		hashes, err := vault.List(ctx, owner)
		if err != nil {
			return latest, 0, err
		}
		for _, hash := range hashes {
			answers, err := Get[Answers](ctx, vault.For(owner), hash)
			if err != nil {
				return latest, 0, err
			}
			if answers.Time.After(latest.Time) {
				latest = answers
				turn = i
			}
		}
	}
	return latest, turn, nil
}

// KeepAnswers replaces a schedule's answers, unless those are later.
func KeepAnswers(ctx context.Context, vault blob.Vault, schedule string, answers Answers) error {
	latest, turn, err := findAnswers(ctx, vault, schedule)
	if err != nil || !answers.Time.After(latest.Time) {
		return err
	}
	owners := AnswerOwners(schedule)
	if _, err := Put(ctx, vault.For(owners[1-turn]), answers); err != nil {
		return err
	}
	return vault.Delete(ctx, owners[turn])
}
