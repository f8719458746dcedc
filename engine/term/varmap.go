package term

// VarMap maps variables to variables. Its zero value is empty.
// Copying a term fills one, and with Go's map that took longer than the copying.
type VarMap struct {
	count int
	// few holds the first entries. Once it is full, table holds all, by open addressing.
	few   [8]varPair
	table []varPair
}

type varPair struct{ from, to *Var }

// Len returns how many variables are mapped.
func (m *VarMap) Len() int { return m.count }

// Get returns what v is mapped to, or nil.
func (m *VarMap) Get(v *Var) *Var {
	if m.table != nil {
		return m.place(v).to
	}
	for _, pair := range m.few[:m.count] {
		if pair.from == v {
			return pair.to
		}
	}
	return nil
}

// Add maps a variable that is not mapped yet.
func (m *VarMap) Add(from, to *Var) {
	m.count++
	if m.count <= len(m.few) {
		m.few[m.count-1] = varPair{from: from, to: to}
		return
	}
	if 2*m.count > len(m.table) {
		m.grow()
	}
	*m.place(from) = varPair{from: from, to: to}
}

func (m *VarMap) grow() {
	old := m.table
	if old == nil {
		old = m.few[:]
	}
	m.table = make([]varPair, max(4*len(old), 64))
	for _, pair := range old {
		if pair.from != nil {
			*m.place(pair.from) = pair
		}
	}
}

// place returns the entry of v, or the empty one where it belongs.
func (m *VarMap) place(v *Var) *varPair {
	const goldenRatio = 0x9e3779b97f4a7c15
	mask := uint64(len(m.table) - 1)
	for at := v.serial * goldenRatio >> 32; ; at++ {
		if pair := &m.table[at&mask]; pair.from == v || pair.from == nil {
			return pair
		}
	}
}
