// Package flow has the graph algorithms behind the global constraints of CLP(FD).
package flow

import "github.com/durableclause/durableclause/engine/term"

// Graph lists the successors of each node.
type Graph [][]int

// Reset makes g a graph of n nodes and no edges, reusing its memory.
func (g *Graph) Reset(n int) {
	*g = (*g)[:0]
	for range n {
		g.AddNode()
	}
}

// AddNode adds a node without edges, and returns it.
func (g *Graph) AddNode() int {
	n := len(*g)
	if n == cap(*g) {
		*g = append(*g, nil)
	} else {
		*g = (*g)[:n+1]
		(*g)[n] = (*g)[n][:0]
	}
	return n
}

// AddEdge adds an edge.
func (g Graph) AddEdge(from, to int) { g[from] = append(g[from], to) }

// Components finds strongly connected components. The zero value is ready, and can be used again.
type Components struct {
	// Of gives two nodes the same number if each can reach the other.
	Of []int

	order, low, nextEdge []int
	open, path           []int
}

const none = -1

func filled(buffer []int, n, value int) []int {
	buffer = buffer[:0]
	for range n {
		buffer = append(buffer, value)
	}
	return buffer
}

// Find fills in Of by Tarjan's method, and returns the number of components.
func (c *Components) Find(s *term.Store, g Graph) (count int) {
	n, visited := len(g), 0
	c.Of = filled(c.Of, n, none)
	c.order = filled(c.order, n, none)
	c.low = filled(c.low, n, 0)
	c.nextEdge = filled(c.nextEdge, n, 0)
	enter := func(node int) {
		s.Spend(term.WorkPerGas + len(g[node]))
		c.order[node] = visited
		c.low[node] = visited
		c.open = append(c.open, node)
		c.path = append(c.path, node)
		visited++
	}
	for root := range n {
		if c.order[root] == none {
			enter(root)
		}
		for len(c.path) > 0 {
			node := c.path[len(c.path)-1]
			if c.nextEdge[node] == len(g[node]) {
				count += c.leave(node, count)
				continue
			}
			next := g[node][c.nextEdge[node]]
			c.nextEdge[node]++
			if c.order[next] == none {
				enter(next)
			} else if c.Of[next] == none {
				c.low[node] = min(c.low[node], c.order[next])
			}
		}
	}
	return count
}

// leave steps back from a node, and returns how many components that closes.
func (c *Components) leave(node, number int) int {
	c.path = c.path[:len(c.path)-1]
	if c.low[node] < c.order[node] {
		parent := c.path[len(c.path)-1]
		c.low[parent] = min(c.low[parent], c.low[node])
		return 0
	}
	for c.Of[node] == none {
		last := len(c.open) - 1
		c.Of[c.open[last]] = number
		c.open = c.open[:last]
	}
	return 1
}
