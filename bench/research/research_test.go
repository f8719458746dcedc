package research

import (
	"testing"
)

func trueSheet(w *Web, p Phase) (sheet []Answer) {
	for row := range p.Rows {
		sheet = append(sheet, w.truth(p, firm(row)))
	}
	return sheet
}

func TestASheetOfThePhaseBeforeIsWrong(t *testing.T) {
	w := StartWeb()
	defer w.Close()
	month := Month(200)
	for i, now := range month[1:] {
		if wrong := w.CountWrong(now, trueSheet(w, now)); wrong > 0 {
			t.Errorf("%s: %d true rows count as wrong", now.Name, wrong)
		}
		stale := month[i]
		if stale.Edits == now.Edits && stale.Week == now.Week {
			if wrong := w.CountWrong(now, trueSheet(w, stale)); wrong != now.Rows-stale.Rows {
				t.Errorf("%s: %d rows count as missing", now.Name, wrong)
			}
			continue
		}
		stale.Rows = now.Rows
		if w.CountWrong(now, trueSheet(w, stale)) == 0 {
			t.Errorf("%s: the answers of %s pass", now.Name, stale.Name)
		}
	}
}

func TestOnlySheetsAreComparedByTheModelsOwnWords(t *testing.T) {
	w := StartWeb()
	defer w.Close()
	phase := Phase{Rows: 3}
	sheet := trueSheet(w, phase)
	sheet[0].Rating.Reason = "Sound."
	sheet[1].Profile.Revenue.Source = w.URL
	if wrong, different := w.CountWrong(phase, sheet), CountDifferent(sheet, trueSheet(w, phase)); wrong != 1 || different != 2 {
		t.Errorf("%d rows are wrong, and %d differ", wrong, different)
	}
}

func TestAboutATenthOfThePagesChangeEachWeek(t *testing.T) {
	const firms = 200
	kinds := []pageKind{homePage, investorsPage, newsPage, reportPage}
	for week := 1; week <= 4; week++ {
		changed := 0
		for f := range firm(firms) {
			for _, kind := range kinds {
				if f.page(kind, week) != f.page(kind, week-1) {
					changed++
				}
			}
		}
		if percent := 100 * changed / (firms * len(kinds)); percent < 7 || percent > 13 {
			t.Errorf("%d%% change in week %d", percent, week)
		}
	}
}
