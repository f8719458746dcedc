package term

import "math/big"

// Seed starts the run's sequence of random numbers. The seed is journalled, so a replay draws the same ones.
func (s *Store) Seed(seed uint64) { s.randomState = seed }

// nextRandom is SplitMix64. It is written out because stored runs depend on its exact sequence.
func (s *Store) nextRandom() uint64 {
	s.randomState += 0x9e3779b97f4a7c15
	z := s.randomState
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// NextSeed returns a seed for Branch.
func (s *Store) NextSeed() uint64 { return s.nextRandom() }

// RandomFloat returns a number strictly between 0 and 1.
func (s *Store) RandomFloat() Float { return (Float(s.nextRandom()>>12) + 0.5) / (1 << 52) }

// RandomBelow returns an integer from 0 up to, but not including, the positive bound.
func (s *Store) RandomBelow(bound *big.Int) Term {
	// 64 bits to spare make the bias of the remainder negligible.
	n := new(big.Int)
	for range bound.BitLen()/64 + 2 {
		s.Scan(bound.BitLen() / 8)
		n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(s.nextRandom()))
	}
	return FromBig(n.Mod(n, bound))
}
