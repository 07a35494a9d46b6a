"""Small random problems, with the truth about them by enumeration."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from tempre.arrays import Bools, Floats, Ints
from tempre.structured.constraints import Constraint, LinearRows, Table
from tempre.structured.problem import Problem
from tempre.structured.program import LARGEST_COST, Program

PROBLEMS = 25


@dataclass(frozen=True)
class Case:
    """`consistent` has an axis for each variable, and says which labellings break nothing."""

    scores: Floats
    constraints: list[Constraint]
    allowed: Bools
    consistent: Bools

    def problem(self) -> Problem:
        return Problem(self.scores.copy(), self.constraints, self.allowed.copy())

    def optimum(self) -> float | None:
        labellings = np.argwhere(self.consistent)
        totals = self.scores[np.arange(len(self.scores)), labellings].sum(axis=1)
        return float(totals.max()) if len(totals) else None


class Lazy(Constraint):
    """Shows one broken row at a time, and nothing else of itself."""

    def __init__(self, rows: list[LinearRows]) -> None:
        self._rows = rows

    def broken(self, labels: Ints) -> LinearRows:
        return next((row for row in self._rows if len(row.broken(labels))), LinearRows.none())


@cache
def cases(family: str) -> list[Case]:
    """The families are `free`, `tables`, `rows`, `lazy` and `tight`, which is often infeasible."""
    return [
        _case(family, np.random.default_rng([seed, *family.encode()])) for seed in range(PROBLEMS)
    ]


def _case(family: str, random: np.random.Generator) -> Case:
    count, width = int(random.integers(3, 7)), int(random.integers(2, 5))
    every, own = np.indices((width,) * count), np.arange(count)
    allowed = random.random((count, width)) < 0.85
    allowed[own, random.integers(width, size=count)] = True
    consistent = np.logical_and.reduce([allowed[v][every[v]] for v in own])
    constraints: list[Constraint] = []
    if family in ("tables", "tight"):
        tie = np.eye(width, dtype=bool)[random.permutation(width)]
        triple = random.random((width,) * 3) < (0.3 if family == "tight" else 0.7)
        for table, size in ((tie, 1), (triple, count)):
            tuples = np.array([random.permutation(count)[: table.ndim] for _ in range(size)])
            constraints.append(Table(tuples, table))
            for variables in tuples:
                consistent &= table[tuple(every[variables])]
    if family in ("rows", "lazy"):
        rows = []
        for _ in range(3):
            # Quarters are exact in binary, so no labelling lies within rounding of a bound.
            weights = random.integers(-8, 9, size=(count, width)) / 4
            sums = sum(weights[v][every[v]] for v in own)
            bound = float(np.quantile(sums, 0.4, method="lower"))
            rows.append(LinearRows.at_most(own, weights, bound))
            consistent &= sums <= bound
        constraints += [Lazy(rows)] if family == "lazy" else rows
    scores = random.normal(size=(count, width)) * random.choice([1e-9, 1, 1, 1e9])
    return Case(scores, constraints, allowed, consistent)


def hard_program() -> Program:
    """A market-split problem, whose optimum of 0 takes any solver far longer than a moment.

    The first column buys a way out of every row, so a poor answer is easy to find.
    """
    random = np.random.default_rng(0)
    weights = random.integers(100, size=(4, 28))
    sums = weights @ (random.random(28) < 0.5)
    way_out = np.full((8, 1), -weights.sum(axis=1).max())
    matrix = np.hstack([way_out, np.vstack([weights, -weights])]).astype(float)
    costs = np.array([LARGEST_COST, *np.zeros(28)])
    return Program(costs, csr_array(matrix), np.concatenate([sums, -sums]).astype(float))
