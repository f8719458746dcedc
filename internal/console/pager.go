package console

import "strconv"

// pager says which part of a long list a page has, and links to the others.
type pager struct {
	From, To, Total int
	// The links are empty where they would lead to this page.
	First, Previous, Next, Last string
}

func lastPage(total, perPage int) int { return max((total+perPage-1)/perPage, 1) }

// pagerFor takes the number of a page, from 1.
func (v *visit) pagerFor(number, perPage, total int) pager {
	link := func(number int) string { return v.pageWith("page", strconv.Itoa(number)) }
	last := lastPage(total, perPage)
	p := pager{From: min((number-1)*perPage+1, total), To: min(number*perPage, total), Total: total}
	if number > 1 {
		p.First = link(1)
		p.Previous = link(min(number-1, last))
	}
	if number < last {
		p.Next = link(number + 1)
		p.Last = link(last)
	}
	return p
}

// pageOf returns the part of a list that the parameter page asks for, or the last part if the list has become shorter.
func pageOf[T any](v *visit, all []T, perPage int) ([]T, pager) {
	number := min(max(v.number("page"), 1), lastPage(len(all), perPage))
	return all[(number-1)*perPage : min(number*perPage, len(all))], v.pagerFor(number, perPage, len(all))
}
