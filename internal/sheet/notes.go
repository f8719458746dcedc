package sheet

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/internal/clip"
)

// notes gathers remarks, each once however many places it applies to.
type notes struct {
	remarks []remark
}

type remark struct {
	text   string
	places []string
	more   int
}

const placesShown = 3

// add notes that a remark, one of a fixed few, applies to a place.
func (n *notes) add(text, place string) {
	for i := range n.remarks {
		if r := &n.remarks[i]; r.text == text {
			if len(r.places) < placesShown {
				r.places = append(r.places, place)
			} else {
				r.more++
			}
			return
		}
	}
	n.remarks = append(n.remarks, remark{text: text, places: []string{place}})
}

func (n *notes) list() (list []string) {
	for _, r := range n.remarks {
		note := r.text + ": " + strings.Join(r.places, ", ")
		if r.more > 0 {
			note += fmt.Sprintf(" and %d more", r.more)
		}
		list = append(list, note)
	}
	return list
}

// excerpt quotes the start of a text, so that it is safe to print.
func excerpt(text string) string {
	return strconv.Quote(clip.Text(text, 40))
}
