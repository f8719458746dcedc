package console

import (
	"slices"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/clip"
)

const (
	rowsPerPage = 100
	// longestCell is in characters. A row's own page has the rest.
	longestCell = 280
	// mostQuotesOfACell bounds the links in a cell that has a list of cited values.
	mostQuotesOfACell = 12

	// showProblems is the value of the parameter show for rows with problems. Its other values are statuses.
	showProblems = "problems"
)

type gridView struct {
	// Search, Show, Sort and Order are the page's parameters.
	Search, Show, Sort, Order string
	// Choices are those for Show.
	Choices []choice
	// Unfiltered is the address of the page with all rows, if this one has a filter.
	Unfiltered string

	Row, Status, Cost heading
	Inputs, Answers   []heading
	Rows              []rowView
	Pager             pager
}

type choice struct{ Value, Label string }

var showChoices = []choice{
	{Value: "", Label: "All rows"},
	{Value: string(event.Completed), Label: "Completed"},
	{Value: string(event.Failed), Label: "Failed"},
	{Value: string(event.Cancelled), Label: "Cancelled"},
	{Value: showProblems, Label: "With problems"},
	{Value: string(event.Waiting), Label: "Waiting"},
	{Value: string(event.Running), Label: "Running"},
	{Value: string(durableclause.Pending), Label: "Pending"},
}

// heading is that of a column.
type heading struct {
	Name string
	// Link sorts by it. Order is ascending or descending if the page is sorted by it.
	Link, Order string
	IsNumber    bool
}

type rowView struct {
	durableclause.RowResult
	Inputs, Answers []cellView
}

type cellView struct {
	Text     string
	IsNumber bool
	// Quotes are the addresses of its citations.
	Quotes []string
}

func (v *visit) gridQuery() durableclause.GridQuery {
	query := durableclause.GridQuery{
		Search:      v.param("q"),
		HasProblems: v.param("show") == showProblems,
		Sort:        v.param("sort"),
		Descending:  v.param("order") == "descending",
		Offset:      max(v.number("page")-1, 0) * rowsPerPage,
		Count:       rowsPerPage,
	}
	if !query.HasProblems {
		query.Status = event.Status(v.param("show"))
	}
	return query
}

func (v *visit) headingOf(name, key string, query durableclause.GridQuery) heading {
	h := heading{Name: name, Link: v.pageWith("sort", key, "order", "", "page", "")}
	switch {
	case key != query.Sort:
	case query.Descending:
		h.Order = "descending"
	default:
		h.Order = "ascending"
		h.Link = v.pageWith("sort", key, "order", "descending", "page", "")
	}
	return h
}

func (v *visit) gridViewOf(grid durableclause.Grid, query durableclause.GridQuery) gridView {
	view := gridView{
		Search:  query.Search,
		Show:    v.param("show"),
		Sort:    query.Sort,
		Order:   v.param("order"),
		Choices: showChoices,
		Row:     v.headingOf("Row", "", query),
		Status:  v.headingOf("Status", durableclause.SortByStatus, query),
		Cost:    v.headingOf("Cost", durableclause.SortByCost, query),
		Rows:    make([]rowView, len(grid.Rows)),
		Pager:   v.pagerFor(query.Offset/rowsPerPage+1, rowsPerPage, grid.Matching),
	}
	view.Cost.IsNumber = true
	if view.Search != "" || view.Show != "" {
		view.Unfiltered = v.pageWith("q", "", "show", "", "page", "")
	}
	for i, row := range grid.Rows {
		view.Rows[i].RowResult = row.RowResult
	}
	ownColumn := slices.IndexFunc(grid.Columns, func(column durableclause.GridColumn) bool { return column.IsAnswer })
	for at, column := range grid.Columns {
		hasText := func(row durableclause.GridRow) bool { return row.Cells[at].Text != "" }
		// The answer's own column is empty where its fields have theirs.
		if at == ownColumn && at < len(grid.Columns)-1 && !slices.ContainsFunc(grid.Rows, hasText) {
			continue
		}
		h := v.headingOf(column.Name, column.Key, query)
		h.IsNumber = slices.ContainsFunc(grid.Rows, func(row durableclause.GridRow) bool { return row.Cells[at].IsNumber })
		if column.IsAnswer {
			view.Answers = append(view.Answers, h)
		} else {
			view.Inputs = append(view.Inputs, h)
		}
		for i, row := range grid.Rows {
			cells := &view.Rows[i].Inputs
			if column.IsAnswer {
				cells = &view.Rows[i].Answers
			}
			*cells = append(*cells, cellViewOf(row.Run, row.Cells[at]))
		}
	}
	return view
}

func cellViewOf(run string, cell durableclause.GridCell) cellView {
	view := cellView{Text: clip.Text(cell.Text, longestCell), IsNumber: cell.IsNumber}
	for _, cited := range cell.Citations[:min(len(cell.Citations), mostQuotesOfACell)] {
		view.Quotes = append(view.Quotes, quotePage(run, cited))
	}
	return view
}
