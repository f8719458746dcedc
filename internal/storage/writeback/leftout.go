package writeback

import (
	"github.com/durableclause/durableclause/api"
)

// LeftOut returns the changes that a delivery did not make, or nil if it made all or has yet to be made.
func LeftOut(record Record) *api.LeftOut {
	report := record.Report
	if report == nil {
		return nil
	}
	return api.LeftOutOfPaths(record.Run, len(report.LeftOut()), report.Conflicts, report.Skipped, report.Preserved)
}
