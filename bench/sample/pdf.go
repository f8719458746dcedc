package sample

import (
	"fmt"
	"strings"
)

// PDFLines is how many lines fit on a page.
const PDFLines = 45

// PDF returns a file with these pages. Each is a list of lines, which must have no parentheses or backslashes.
func PDF(pages [][]string) string {
	const firstPage = 4
	var (
		kids    strings.Builder
		objects []string
	)
	for page, lines := range pages {
		number := firstPage + 2*page
		fmt.Fprintf(&kids, "%d 0 R ", number)
		text := "BT /F1 11 Tf 15 TL 50 780 Td (" + strings.Join(lines, ") ' (") + ") ' ET"
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F1 3 0 R>>>>/Contents %d 0 R>>", number+1),
			fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(text), text))
	}
	objects = append([]string{
		"<</Type/Catalog/Pages 2 0 R>>",
		fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), kids.String()),
		"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
	}, objects...)

	var file, places strings.Builder
	file.WriteString("%PDF-1.4\n")
	for i, object := range objects {
		fmt.Fprintf(&places, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(&file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(&file, "xref\n0 %[1]d\n0000000000 65535 f \n%[2]strailer\n<</Size %[1]d/Root 1 0 R>>\nstartxref\n%[3]d\n%%%%EOF\n",
		len(objects)+1, places.String(), file.Len())
	return file.String()
}
