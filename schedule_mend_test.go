package durableclause_test

import (
	"slices"
	"testing"
	"time"

	schedulepb "go.temporal.io/api/schedule/v1"

	"github.com/durableclause/durableclause"
)

func TestAWorkerMendsTimesThatWereEditedInTemporal(t *testing.T) {
	s := newSchedule(t, durableclause.Timing{Cron: "0 7 * * *", TimeZone: "Europe/Berlin"}, true)
	s.editInTemporal(func(schedule *schedulepb.Schedule) {
		schedule.Spec = &schedulepb.ScheduleSpec{CronString: []string{"30 2 25-31 3 *"}, TimezoneName: "Europe/Berlin"}
	})
	s.eventually("the index", func() bool { return slices.Contains(must(s.client.Schedules(s.ctx)), s.Name) })
	s.startWorker()
	s.eventually("Temporal to fire at 03:00", func() bool {
		for _, next := range s.inTemporal().GetInfo().GetFutureActionTimes() {
			if next.AsTime().In(must(time.LoadLocation("Europe/Berlin"))).Hour() == 3 {
				return true
			}
		}
		return false
	})
}
