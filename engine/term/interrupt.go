package term

// interruption is the panic that ends a call of Interruptibly.
type interruption struct{}

// Interruptibly runs work, but stops it at the Spend that would take WorkLeft below level, and reports whether it ended by itself.
// The work must leave nothing half changed at any Spend.
func (m *meter) Interruptibly(level int64, work func()) (ended bool) {
	m.floor = max(min(level, m.work), 0)
	defer func() {
		if m.floor < 0 {
			_ = recover()
		}
		m.floor = 0
	}()
	work()
	return true
}

// interrupt takes back the gas for work that will not be done, since a large job may pay in advance.
func (m *meter) interrupt() {
	m.work = m.floor - 1
	m.floor = -1
	panic(interruption{})
}
