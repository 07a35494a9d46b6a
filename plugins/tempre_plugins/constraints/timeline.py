"""One real timeline: no contradictory cycle of any length."""

from collections.abc import Iterator
from itertools import groupby, islice, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

import tempre
from tempre_plugins.constraints.placement import Ints, proposals
from tempre_plugins.constraints.trans import Triangles

WEAK, STRICT = 1, 2
MOST_CYCLES = 1_000
# Seeking a cycle through each pair of one this long would take time in the square of its length.
LONG = 30
# The orderings between two intervals: points 0 and 1 are the source's, 2 and 3 the target's.
ACROSS = np.array([(p, q) for p in range(4) for q in range(4) if p // 2 != q // 2])


class Timeline(tempre.ConstraintSet):
    """The definite labels fit one real timeline, with no contradictory cycle of any length."""

    def constraints(self, graph: tempre.PairGraph) -> Iterator[tempre.Constraint]:
        yield NoContradictoryCycle(graph)


class NoContradictoryCycle(tempre.Constraint):
    """Labels order end points. They fit a timeline unless a cycle of <= holds a <."""

    def __init__(self, graph: tempre.PairGraph) -> None:
        self.graph, self.variables = graph, graph.variables()
        sources, targets = 2 * graph.sources[self.variables], 2 * graph.targets[self.variables]
        self.points = np.column_stack([sources, sources + 1, targets, targets + 1])
        self.point_count = 2 * len(graph.events)
        # (L, 8): how strongly each label claims each ordering.
        self.strengths = graph.scheme.entailments()[:, ACROSS[:, 0], ACROSS[:, 1]]

    def propose(self, task: tempre.SearchTask) -> Iterator[Ints]:
        # What transitivity proposes is a real timeline too, and these would break its rules.
        if not any(isinstance(other, Triangles) for other in task.constraints):
            yield from proposals(self.graph, task, loose=True)

    def violations(self, labels: Ints) -> int:
        return len(self._rows(labels, None))

    def broken(self, labels: Ints) -> tempre.LinearRows:
        return self._rows(labels, MOST_CYCLES)

    def _rows(self, labels: Ints, most: int | None) -> tempre.LinearRows:
        claimed = self.strengths[labels[self.variables]]
        pairs, orderings = np.nonzero(claimed)
        tails, heads = (self.points[pairs, ACROSS[orderings, end]] for end in (0, 1))
        strict = claimed[pairs, orderings] == STRICT
        cycles = list(islice(self._cycles(tails, heads, strict, pairs), most))
        if not cycles:
            return tempre.LinearRows.none()
        edges, lengths = np.concatenate(cycles), np.array([len(cycle) for cycle in cycles])
        # A cycle's first edge must be strict. For the others, any label that gives <= will do.
        needed = np.full(len(edges), WEAK)
        needed[np.cumsum(lengths) - lengths] = STRICT
        strengths = self.strengths.T[orderings[edges]]
        # A long cycle gets one row for all its edges: not every one <=, and also any one <.
        sizes = np.repeat(lengths, lengths)[:, None]
        whole = sizes * (strengths >= WEAK) + (strengths == STRICT)
        return tempre.LinearRows(
            np.repeat(np.arange(len(cycles)), lengths),
            self.variables[pairs[edges]],
            np.where(sizes > LONG, whole, strengths >= needed[:, None]),
            np.where(lengths > LONG, lengths**2, lengths - 1),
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
        keys = tails[inner] * self.point_count + heads[inner]
        # Of several edges between two points, the last is taken.
        order = np.argsort(keys, kind="stable")
        keys, inner = keys[order], inner[order]
        events = self.points[:, ::2] // 2
        couples = events.min(axis=1) * self.point_count + events.max(axis=1)
        seen: set[frozenset[int]] = set()
        on_long_cycles: set[int] = set()
        suspects = suspects[np.argsort(heads[suspects], kind="stable")]
        for head, own in groupby(suspects.tolist(), heads.__getitem__):
            previous = None
            for suspect in own:
                if on_long_cycles and couples[pairs[suspect]] in on_long_cycles:
                    continue
                previous = previous or breadth_first_order(matrix, head)[1].tolist()
                path = [int(tails[suspect])]
                while path[-1] != head:
                    path.append(previous[path[-1]])
                steps = [a * self.point_count + b for a, b in pairwise(reversed(path))]
                cycle = [suspect, *inner[keys.searchsorted(steps, "right") - 1].tolist()]
                if (members := frozenset(pairs[cycle].tolist())) not in seen:
                    seen.add(members)
                    if len(cycle) > LONG:
                        on_long_cycles.update(couples[pairs[cycle]].tolist())
                    yield cycle
