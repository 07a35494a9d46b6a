"""The calendar's order."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import Any

import numpy as np

import tempre
from tempre_plugins.constraints.placement import compares_starts

# With more dates than this, only neighbours are paired, and `timeline` carries the rest.
MOST_FULLY_PAIRED = 40


class Dates(tempre.ConstraintSet):
    """Times with calendar values keep their calendar relation: before, inside or the same."""

    reads_dates = True

    def implied_pairs(self, graph: tempre.PairGraph) -> Iterator[tempre.Pair]:
        frames: dict[str, list[tuple[int, int, str]]] = {}
        for name, period in zip(graph.events, graph.periods, strict=True):
            if period:
                frames.setdefault(period.frame, []).append((period.start, -period.end, name))
        for dates in map(sorted, frames.values()):
            few = len(dates) <= MOST_FULLY_PAIRED
            for first, second in combinations(range(len(dates)), 2) if few else _neighbours(dates):
                yield tempre.Pair(dates[first][2], dates[second][2])
                yield tempre.Pair(dates[second][2], dates[first][2])

    def constraints(self, graph: tempre.PairGraph) -> Iterator[tempre.Table]:
        frames = np.array([own.frame if own else "" for own in graph.periods])
        spans = np.array([own[:2] if own else (0, 0) for own in graph.periods]).reshape(-1, 2)
        variables = graph.variables()
        sources, targets = graph.sources[variables], graph.targets[variables]
        both = (frames[sources] == frames[targets]) & (frames[sources] != "")
        if both.any():
            allowed = _true_labels(graph.scheme, spans[sources[both]], spans[targets[both]])
            for mask in np.unique(allowed, axis=0):
                yield tempre.Table(variables[both][(allowed == mask).all(axis=1), None], mask)


def _neighbours(dates: list[tuple[int, int, str]]) -> Iterator[tuple[int, int]]:
    """Each date with the next to start, the first to start after it, and the least around it."""
    yield from pairwise(range(len(dates)))
    starts, around = [start for start, _, _ in dates], list[int]()
    for number, (_, negated_end, _) in enumerate(dates):
        if (following := bisect_left(starts, -negated_end)) < len(dates):
            yield number, following
        while around and dates[around[-1]][1] > negated_end:
            around.pop()
        yield from ((outer, number) for outer in around[-1:])
        around.append(number)


def _true_labels(scheme: tempre.Scheme, first: Any, second: Any) -> Any:
    """(N, L) for two spans (N, 2). The vague label is left only where no other is sure."""
    lengths = np.diff(first), np.diff(second)
    if starts_only := compares_starts(scheme):
        true = scheme.holds(np.hstack([first, second]))
    else:
        # Shrunk a little, and the shorter more, a day lies before the next and inside its month.
        inward = np.array([1, -1])
        first = 8 * first + inward * (1 + (lengths[0] < lengths[1]))
        second = 8 * second + inward * (1 + (lengths[1] < lengths[0]))
        true = scheme.holds(np.hstack([first, second]))
    definite = np.array([label != scheme.vague for label in scheme.labels()])
    if not starts_only:
        # Of INCLUDES and a looser OVERLAP, only the first says all that is known.
        claims = scheme.entailments().sum(axis=(1, 2)) * true
        true &= (claims == claims.max(axis=1, keepdims=True)) | ~definite
    meet = (first[:, 0] < second[:, 1]) & (second[:, 0] < first[:, 1])
    unsure = meet & (first != second).any(axis=1) & starts_only
    sure = (true & definite).any(axis=1) & ~unsure
    allowed = np.where(sure[:, None], true & definite, true)
    return allowed | ~allowed.any(axis=1, keepdims=True)
