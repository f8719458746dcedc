package main

import (
	"fmt"
	"strings"

	"github.com/durableclause/durableclause/bench/sample"
)

const lastSentence = "Here the report ends."

func sampleSentence(number int) string {
	return fmt.Sprintf("In week %d the harbour handled %d ships, and its revenue rose to %d.%d million.", number, number%97, number%53, number%10)
}

// samplePage returns HTML of about a size, with prose, links, lists and tables.
func samplePage(size int) string {
	var page strings.Builder
	page.WriteString(`<!doctype html><html><title>Report</title><nav><a href="/">Home</a></nav><main>`)
	for i := 0; page.Len() < size; i++ {
		fmt.Fprintf(&page, `<section class="week"><h2>Week %[1]d</h2><p>%[2]s <b>%[2]s</b> See <a href="../%[1]d?a=1&amp;b=2">the figures</a>.<sup>1</sup></p>`+
			`<ul><li>Cranes</li><li>Tugs</li></ul><table><tr><th>Quay</th><th>Ships</th></tr><tr><td>North</td><td>%[1]d</td></tr></table></section>`,
			i, sampleSentence(i))
	}
	return page.String() + "<p>" + lastSentence + "</p></main></html>"
}

// samplePDF returns one with so many full pages.
func samplePDF(count int) string {
	pages := make([][]string, count)
	for number := range count * sample.PDFLines {
		page := number / sample.PDFLines
		pages[page] = append(pages[page], sampleSentence(number))
	}
	pages[count-1] = append(pages[count-1], lastSentence)
	return sample.PDF(pages)
}
