"""Narrowing an infeasible problem to the few rows and pins that conflict."""

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from tempre.arrays import Ints
from tempre.structured.constraints import Constraint, LinearRows, join_rows, select_rows
from tempre.structured.decoder import Decoder, limited
from tempre.structured.problem import Problem, Status


class Conflict(NamedTuple):
    """Indices of constraints, the variables that their rows name, and pinned variables."""

    constraints: list[int]
    variables: list[int]
    pins: list[int]


class _Recorded(Constraint):
    def __init__(self, constraint: Constraint) -> None:
        self.constraint, self.met = constraint, [LinearRows.none()]

    def broken(self, labels: Ints) -> LinearRows:
        self.met.append(self.constraint.broken(labels))
        return self.met[-1]


def conflict_in(problem: Problem, pins: Mapping[int, int], exact: Decoder) -> Conflict | None:
    """None if the pinned problem is not proven infeasible within the decoder's time limit.

    The proof meets only some rows, of any kind of constraint, and those are then narrowed down.
    """
    deadline = time.monotonic() + exact.options.time_limit
    # Without scores, any labelling that fits is an answer, which is far quicker to find.
    blank, recorded = np.zeros_like(problem.scores), [*map(_Recorded, problem.constraints)]
    whole = Problem(problem.scores, recorded, problem.allowed).pinned(pins)
    if exact.decode(whole).status != Status.INFEASIBLE:
        return None
    parts = [LinearRows.none(), *(rows for each in recorded for rows in each.met)]
    pool = join_rows(parts, blank.shape[1])
    owners = np.repeat(range(len(recorded)), [sum(map(len, each.met)) for each in recorded])
    pinned = list(pins)

    def split(items: list[int]) -> tuple[LinearRows, list[int]]:
        rows = select_rows(pool, np.isin(np.arange(len(pool)), items))
        return rows, [pinned[item - len(pool)] for item in items if item >= len(pool)]

    def infeasible(items: list[int]) -> bool:
        rows, held = split(items)
        part = Problem(blank, [rows], problem.allowed).pinned({v: pins[v] for v in held})
        return limited(exact, deadline - time.monotonic()).decode(part).status == Status.INFEASIBLE

    items = _narrowed([], list(range(len(pool) + len(pinned))), infeasible, deadline)
    rows, held = split(items)
    sources = np.unique(owners[[item for item in items if item < len(pool)]])
    return Conflict(sources.tolist(), np.unique(rows.variables).tolist(), sorted(held))


def _narrowed(
    kept: list[int], suspects: list[int], infeasible: Callable[[list[int]], bool], deadline: float
) -> list[int]:
    """Halving (QuickXplain) needs about log(suspects) decodes for each one in the conflict."""
    if time.monotonic() > deadline:
        return suspects
    if infeasible(kept):
        return []
    if len(suspects) <= 1:
        return suspects
    first, second = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
    from_second = _narrowed(kept + first, second, infeasible, deadline)
    return _narrowed(kept + from_second, first, infeasible, deadline) + from_second
