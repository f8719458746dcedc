package answer_test

import (
	"testing"

	"github.com/durableclause/durableclause/engine/answer"
)

func TestAListIsTheSameInItsOldForm(t *testing.T) {
	for _, test := range []struct {
		earlier, later string
		isSame         bool
	}{
		{`[Docks, Inc.,a-1,2.5]`, `["Docks, Inc.","a-1",2.5]`, true},
		{`[_G12{n:1,tags:[x]},firm{n:2}]`, `[{"n":1,"tags":["x"]},{"n":2}]`, true},
		{`[a,b]`, `["a","c"]`, false},
		{`[a,b]`, `[a,c]`, false},
		{`[1]`, `[2]`, false},
	} {
		if answer.IsSameList(test.earlier, test.later) != test.isSame {
			t.Errorf("%s and %s: want %t", test.earlier, test.later, test.isSame)
		}
	}
}
