"""Laying events out on one timeline that fits their relations."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import cg

from tempre.arrays import Floats, Ints
from tempre.temporal.schemes import Scheme
from tempre.text.documents import TEMPORAL, Document, Pair

# The least length of an event, where the least gap between two points is 1.
DURATION = 3


def start_signs(scheme: Scheme) -> Ints:
    """(L,): 1 where a label has the source start first, -1 where the target, and otherwise 0."""
    forced = scheme.entailments()
    signs: Ints = (forced[:, 0, 2] == 2).astype(int) - (forced[:, 2, 0] == 2)
    return signs


def likely_order(names: Sequence[str], pairs: Sequence[Pair], leanings: Floats) -> list[str]:
    """The order that best fits, by least squares, how far each pair (P,) leans to its source's
    starting first. Pairs with an end that is not named are left out."""
    numbers = {name: number for number, name in enumerate(names)}
    ends = np.array([(numbers.get(p.source, -1), numbers.get(p.target, -1)) for p in pairs], int)
    if not (known := (ends.reshape(-1, 2) >= 0).all(axis=1)).any():
        return list(names)
    count = int(known.sum())
    places = np.repeat(np.arange(count), 2), ends[known].ravel()
    steps = csr_array((np.tile([-1.0, 1.0], count), places), (count, len(names)))
    starts, _ = cg(steps.T @ steps, steps.T @ leanings[known], rtol=1e-8, maxiter=500)
    return [names[number] for number in np.argsort(starts.round(6), kind="stable")]


@dataclass(frozen=True)
class Ordering:
    """A document's labelled pairs and links, laid out. Points on a cycle fall together.

    Where the labels leave the order open, it is that of `preferred`, which places those events
    even without a definite relation. Otherwise it is the text's.
    """

    document: Document
    scheme: Scheme
    preferred: Sequence[str] = ()

    @cached_property
    def spans(self) -> dict[str, tuple[int, int]]:
        """(start, end) by the id of each placed event, in order of start."""
        names, moments, times = self._names, self._moments[0], self._sorted[1]
        return {
            names[n]: (times[moments[2 * n]], times[moments[2 * n + 1]]) for n in self._in_order
        }

    @cached_property
    def places(self) -> dict[str, tuple[int, int]]:
        """The first and the last place, from 1, that the labels leave to each placed event."""
        moments, onward = self._moments
        backward: list[list[tuple[int, int]]] = [[] for _ in onward]
        for moment, steps in enumerate(onward):
            for later, gap in steps:
                backward[later].append((moment, gap))
        starting = [0] * len(onward)
        for number in self._in_order:
            starting[moments[2 * number]] |= 1 << number
        order = self._sorted[0]
        before = _strictly_beyond(order, backward, starting)
        after = _strictly_beyond(reversed(order), onward, starting)
        return {
            self._names[n]: (1 + before[own], len(self._in_order) - after[own])
            for n in self._in_order
            for own in [moments[2 * n]]
        }

    @cached_property
    def _links(self) -> list[Pair]:
        definite = set(self.scheme.labels()) - {self.scheme.vague}
        every = (*self.document.pairs, *self.document.links)
        return [link for link in every if link.label in definite and link.kind == TEMPORAL]

    @cached_property
    def _names(self) -> list[str]:
        """Times come first, so that none holds an event back longer than it must."""
        linked = {end for link in self._links for end in (link.source, link.target)}
        in_text = sorted(self.document.events, key=lambda event: event.start)
        others = (e.id for e in (*self.document.times, *in_text) if e.id in linked)
        times = [time.id for time in self.document.times if time.id in linked]
        return list(dict.fromkeys([*times, *self.preferred, *others]))

    @cached_property
    def _moments(self) -> tuple[list[int], list[list[tuple[int, int]]]]:
        """Each point's moment, and from each moment the later ones, with the least gaps."""
        numbers = {name: 2 * number for number, name in enumerate(self._names)}
        labels = {label: number for number, label in enumerate(self.scheme.labels())}
        rows = [(numbers[p.source], numbers[p.target], labels[str(p.label)]) for p in self._links]
        links, count = np.array(rows, dtype=int).reshape(-1, 3), 2 * len(numbers)
        forced = self.scheme.entailments()[links[:, 2]]
        pairs, earlier, later = np.nonzero(
            forced * (np.arange(4)[:, None] // 2 != np.arange(4) // 2)
        )
        starts = np.arange(0, count, 2)
        tails = np.r_[starts, links[pairs, earlier // 2] + earlier % 2]
        heads = np.r_[starts + 1, links[pairs, later // 2] + later % 2]
        gaps = np.r_[np.full(len(starts), DURATION), forced[pairs, earlier, later] - 1]
        matrix = csr_array((np.ones(len(tails)), (tails, heads)), shape=(count, count))
        _, parts = connected_components(matrix, connection="strong")
        # A moment goes by its first point, which ranks it.
        moments = np.unique(parts, return_index=True)[1][parts]
        onward: list[list[tuple[int, int]]] = [[] for _ in range(count)]
        for tail, head, gap in zip(
            moments[tails].tolist(), moments[heads].tolist(), gaps.tolist(), strict=True
        ):
            if tail != head:
                onward[tail].append((head, gap))
        return moments.tolist(), onward

    @cached_property
    def _sorted(self) -> tuple[list[int], list[int]]:
        """The moments in order, and each one's time."""
        moments, onward = self._moments
        waiting, times = [0] * len(onward), [0] * len(onward)
        for later, _ in (step for steps in onward for step in steps):
            waiting[later] += 1
        starts = {moments[2 * number] for number in self._events}
        ready, order, now = sorted(own for own in set(moments) if not waiting[own]), [], 0
        while ready:
            order.append(moment := heapq.heappop(ready))
            if moment in starts:
                times[moment] = now = max(times[moment], now)
            for later, gap in onward[moment]:
                times[later] = max(times[later], times[moment] + gap)
                waiting[later] -= 1
                if not waiting[later]:
                    heapq.heappush(ready, later)
        return order, times

    @cached_property
    def _events(self) -> list[int]:
        events = {event.id for event in self.document.events}
        return [number for number, name in enumerate(self._names) if name in events]

    @cached_property
    def _in_order(self) -> list[int]:
        ranks = {moment: rank for rank, moment in enumerate(self._sorted[0])}
        return sorted(self._events, key=lambda number: ranks[self._moments[0][2 * number]])


def _strictly_beyond(
    order: Iterable[int], steps: Sequence[Sequence[tuple[int, int]]], starting: Sequence[int]
) -> list[int]:
    """For each moment, how many events start at those that its steps lead to through some <."""
    reached, strictly = list(starting), [0] * len(starting)
    for moment in order:
        for other, gap in steps[moment]:
            reached[moment] |= reached[other]
            strictly[moment] |= reached[other] if gap else strictly[other]
    return [bits.bit_count() for bits in strictly]
