// Package csv is library(csv), but for the predicates on files, which are in package dml.
package csv

import (
	"embed"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
)

//go:embed *.pl
var sources embed.FS

// Part is this package's share of the library.
var Part = library.Part{Title: "CSV", Define: define, Prolog: sources, Modules: []string{"csv"}}

func define(l *machine.Library) {
	l.Define("csv_read_row", 3, readRow)
	l.Define("$csv_read_rows", 3, readRows)
	l.Define("$csv_write_rows", 3, writeRows)
}
