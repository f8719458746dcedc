package yaml

import (
	"strings"

	"github.com/durableclause/durableclause/engine/machine"
)

// maxTagDirectives bounds the bytes of all %TAG lines, which the parser searches and copies for each tag.
const maxTagDirectives = 1000

// payForParsing pays for the worst beforehand, since the parser cannot be stopped.
// Every node but the first comes with one of a few marks.
func payForParsing(m *machine.Machine, source string) {
	m.Spend(2 * len(source))
	nodes, tags, directiveBytes := 1, 0, 0
	for i := range len(source) {
		switch source[i] {
		case ':', '?':
			nodes += 2
		case ',', '[', '{', '#':
			nodes++
		case '-':
			if i+1 == len(source) || !isVisibleASCII(source[i+1]) {
				nodes++
			}
		case '!':
			tags++
		case '%':
			if strings.HasPrefix(source[i:], "%TAG") && (i == 0 || !isVisibleASCII(source[i-1]) && source[i-1] != ' ') {
				line, _, _ := strings.Cut(source[i:], "\n")
				directiveBytes += len(line)
			}
		}
		if directiveBytes > maxTagDirectives {
			panic(m.Explain(m.ResourceError("tag_directives"), "the document's %TAG lines have more than 1,000 bytes"))
		}
	}
	m.Reserve(2*len(source) + nodes*nodeBytes + tags*directiveBytes)
	m.Spend(nodes*nodeWork + tags*directiveBytes)
}

func isVisibleASCII(b byte) bool { return '!' <= b && b <= '~' }
