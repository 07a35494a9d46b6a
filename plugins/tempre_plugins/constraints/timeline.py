"""One real timeline: no contradictory cycle of any length."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

import tempre

Ints = NDArray[np.integer[Any]]

WEAK, STRICT = 1, 2
# The orderings between two intervals: points 0 and 1 are the source's, 2 and 3 the target's.
ACROSS = np.array([(p, q) for p in range(4) for q in range(4) if p // 2 != q // 2])


class Timeline(tempre.ConstraintSet):
    """The definite labels fit one real timeline, with no contradictory cycle of any length."""

    def constraints(self, graph: tempre.PairGraph) -> Iterator[tempre.Constraint]:
        yield NoContradictoryCycle(graph)


class NoContradictoryCycle(tempre.Constraint):
    """Labels order end points. They fit a timeline unless a cycle of <= holds a <."""

    def __init__(self, graph: tempre.PairGraph) -> None:
        self.variables = graph.variables()
        sources, targets = 2 * graph.sources[self.variables], 2 * graph.targets[self.variables]
        self.points = np.column_stack([sources, sources + 1, targets, targets + 1])
        self.point_count = 2 * len(graph.events)
        # (L, 8): how strongly each label claims each ordering.
        self.strengths = graph.scheme.entailments()[:, ACROSS[:, 0], ACROSS[:, 1]]

    def broken(self, labels: Ints) -> tempre.LinearRows:
        claimed = self.strengths[labels[self.variables]]
        pairs, orderings = np.nonzero(claimed)
        tails, heads = (self.points[pairs, ACROSS[orderings, end]] for end in (0, 1))
        strict = claimed[pairs, orderings] == STRICT
        cycles = list(self._cycles(tails, heads, strict, pairs))
        if not cycles:
            return tempre.LinearRows.none()
        edges, lengths = np.concatenate(cycles), np.array([len(cycle) for cycle in cycles])
        # A cycle's first edge must be strict. For the others, any label that gives <= will do.
        needed = np.full(len(edges), WEAK)
        needed[np.cumsum(lengths) - lengths] = STRICT
        return tempre.LinearRows(
            np.repeat(np.arange(len(cycles)), lengths),
            self.variables[pairs[edges]],
            self.strengths.T[orderings[edges]] >= needed[:, None],
            lengths - 1,
        )

    def _matrix(self, tails: Ints, heads: Ints) -> csr_array:
        return csr_array((np.ones(len(tails)), (tails, heads)), shape=(self.point_count,) * 2)

    def _cycles(
        self, tails: Ints, heads: Ints, strict: NDArray[np.bool_], pairs: Ints
    ) -> Iterator[list[int]]:
        """A shortest cycle through each pair that lies on a contradictory one, as edge indices.

        Many cycles a round matter: with one, noisy documents need thousands of rounds.
        """
        _, part = connected_components(self._matrix(tails, heads), connection="strong")
        inner = np.flatnonzero(part[tails] == part[heads])
        suspects = inner[strict[inner]]
        if not len(suspects):
            return
        suspects = suspects[np.unique(pairs[suspects], return_index=True)[1]]
        matrix = self._matrix(tails[inner], heads[inner])
        ends = zip(tails[inner].tolist(), heads[inner].tolist(), strict=True)
        edge_between = dict(zip(ends, inner.tolist(), strict=True))
        seen: set[frozenset[int]] = set()
        for head in np.unique(heads[suspects]).tolist():
            _, previous = breadth_first_order(matrix, head)
            for suspect in suspects[heads[suspects] == head].tolist():
                path = [int(tails[suspect])]
                while path[-1] != head:
                    path.append(int(previous[path[-1]]))
                cycle = [suspect, *(edge_between[step] for step in pairwise(reversed(path)))]
                if (members := frozenset(pairs[cycle].tolist())) not in seen:
                    seen.add(members)
                    yield cycle
