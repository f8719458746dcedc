package schedule

import (
	"testing"
	"time"

	"github.com/spf13/cobra"
	"go.temporal.io/api/enums/v1"

	"github.com/durableclause/durableclause"
)

func TestTimingFlagsChangeOnlyWhatIsGiven(t *testing.T) {
	earlier := durableclause.Timing{Cron: "0 7 * * *", TimeZone: "Europe/Oslo", Jitter: time.Minute}
	var flags timingFlags
	command := &cobra.Command{}
	flags.add(command)
	if err := command.ParseFlags([]string{"--every", "7d", "--overlap-policy", "bufferone"}); err != nil {
		t.Fatal(err)
	}
	err := flags.applyTo(&earlier)
	want := durableclause.Timing{Every: 7 * 24 * time.Hour, TimeZone: "Europe/Oslo", Jitter: time.Minute, Overlap: enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ONE}
	if err != nil || earlier != want {
		t.Errorf("got %+v and %v", earlier, err)
	}
}
