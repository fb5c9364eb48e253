"""Following a relation for any number of steps."""

from collections.abc import Iterator

import numpy as np

from symrules.relations.keys import GAP, Keys, Rows, find
from symrules.support.kernels import kernel


class Graph:
    """Two columns as the edges of a directed graph."""

    def __init__(self, sources: Keys, targets: Keys) -> None:
        is_edge = (sources != GAP) & (targets != GAP)
        self.nodes, ends = np.unique([sources[is_edge], targets[is_edge]], return_inverse=True)
        sources, targets = ends.reshape(2, -1)
        order = np.argsort(sources, kind="stable")
        self._targets = targets[order]
        self._starts = sources[order].searchsorted(np.arange(len(self.nodes) + 1))

    def reach(self, keys: Keys, size: int) -> Iterator[tuple[Rows, Keys, int]]:
        """Positions in `keys`, the nodes that each leads to, and the edges followed.

        They come in pieces that take about `size` edges each.
        """
        origins, done = find(self.nodes, keys), 0
        seen_from = np.full(len(self.nodes), -1)
        while done < len(origins):
            found = np.empty((2, size + len(self.nodes)), np.int64)
            done, n_found, n_edges = _reach(
                self._starts, self._targets, origins, done, size, seen_from, found
            )
            yield found[0, :n_found], self.nodes[found[1, :n_found]], n_edges


@kernel
def _reach(
    starts: Rows, targets: Rows, origins: Rows, at: int, size: int, seen_from: Rows, found: Rows
) -> tuple[int, int, int]:
    """Search breadth first from each origin, with the nodes found so far as the queue."""
    n_found = n_edges = 0
    while at < len(origins) and n_edges < size:
        node, head = origins[at], n_found
        while node >= 0:
            n_edges += starts[node + 1] - starts[node]
            for target in targets[starts[node] : starts[node + 1]]:
                if seen_from[target] != at:
                    seen_from[target] = at
                    found[0, n_found], found[1, n_found] = at, target
                    n_found += 1
            node = found[1, head] if head < n_found else -1
            head += 1
        at += 1
    return at, n_found, n_edges
