package main

import "fmt"

// mostGrowth leaves room for sorting, and for data that outgrows the processor's caches. A square law would give 100.
const mostGrowth = 20

func measureGrowth(r *testbed) (rows []row) {
	for _, job := range []struct {
		benchmark
		unit string
	}{
		{benchmark{name: "grow_facts", size: 30_000}, "facts"},
		{benchmark{name: "grow_list", size: 50_000}, "items in a list"},
		{benchmark{name: "grow_text", size: 200_000}, "characters of text"},
	} {
		skill := r.file("skill.dml", source(job.name))
		var times, peaks []float64
		for range 3 {
			idle := r.watchEval(skill, 1)
			small := r.watchEval(skill, job.size)
			large := r.watchEval(skill, 10*job.size)
			times = append(times, (large.cpu-idle.cpu)/(small.cpu-idle.cpu))
			peaks = append(peaks, (large.peakMB-idle.peakMB)/(small.peakMB-idle.peakMB))
		}
		itself := func(ratio float64) float64 { return ratio }
		rows = append(rows, combineRows(fmt.Sprintf("CPU time and peak memory for ten times %d,000 %s", job.size/1000, job.unit),
			under("", medianOf(times, itself), mostGrowth, "×"), under("", medianOf(peaks, itself), mostGrowth, "×")))
	}
	return rows
}
