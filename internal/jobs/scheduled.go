package jobs

import (
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/sheet"
)

// Scheduled is what a schedule starts. Without a table it is a single run.
type Scheduled struct {
	api.BatchInput
	// Sheet is set if the rows came from a file.
	Sheet *SheetTicket `json:"sheet,omitempty"`
	// Reuse makes each firing a fork of the last.
	Reuse bool `json:"reuse,omitempty"`
	// From is a run or batch that is reused as if it were the oldest firing.
	From string `json:"from,omitempty"`
}

// SideOf returns rows with the columns that a batch's skill reads. Of a skill that this build cannot load, that is all.
func SideOf(settings api.BatchSettings, rows sheet.Table) Side {
	side := Side{Rows: rows, Args: settings.Binding.Args}
	if program, err := engine.Load(settings.Run.Skill); err == nil {
		side.Read = ReadColumns(program, settings.Binding, rows.Columns)
		return side
	}
	for column := range rows.Columns {
		side.Read = append(side.Read, column)
	}
	return side
}
