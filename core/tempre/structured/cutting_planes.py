"""Cutting planes: add the rows that the labelling breaks, and solve the parts that they touch."""

import time
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from tempre.arrays import Floats, Ints
from tempre.errors import TempreError
from tempre.structured.constraints import TOLERANCE, LinearRows, join_rows, select_rows
from tempre.structured.merging import Merged
from tempre.structured.problem import Status
from tempre.structured.program import LARGEST_COST, Program, formulate
from tempre.structured.solving import Solve, solved

# Below this many terms, starting the solver costs more than solving, so parts go in together.
BATCH_TERMS = 300
# An answer that costs less than this share of the dearest column may hide rounding errors.
RESCALE_BELOW = 1e-3
LONG_ROW = 3_000


class CuttingPlanes:
    """`choice` (M,) is always best for a subset of the rows, so it bounds the optimum.

    `regrets` (M, L) replace the problem's own, in order to hold some variables fixed.
    """

    def __init__(self, merged: Merged, solve: Solve, regrets: Floats | None = None) -> None:
        self.merged, self._solve = merged, solve
        self._best: Ints = merged.best if regrets is None else regrets.argmin(axis=1)
        self._regrets = merged.regrets
        if regrets is not None:
            self._regrets = regrets - regrets.min(axis=1, keepdims=True)
        self.choice = self._best.copy()
        self._pool = LinearRows.none()
        self._parts: Iterator[LinearRows] = iter(())
        self._unsolved: LinearRows | None = None

    def run(self, deadline: float, enough: float = np.inf) -> Status:
        """Goes on from where it stopped. `feasible` means that no loss is below `enough`."""
        merged = self.merged
        while True:
            while part := self._unsolved or next(self._parts, None):
                self._unsolved = part
                if (status := self._relabel(part, deadline)) is not Status.OPTIMAL:
                    return status if status is Status.INFEASIBLE else Status.UNKNOWN
                self._unsolved = None
            if not len(fresh := merged.broken(self.choice)):
                return Status.OPTIMAL
            if len(fresh.broken(self.choice)) < len(fresh):
                raise TempreError("A constraint's `broken` returned rows that are not broken.")
            known = len(self._pool)
            self._pool = join_rows([self._pool, fresh], merged.width) if known else fresh
            self._parts = _touched_parts(self._pool, known)
            if enough < np.inf and merged.loss(self.choice) >= enough * (1 - 1e-9):
                return Status.FEASIBLE

    def _relabel(self, rows: LinearRows, deadline: float) -> Status:
        """Solve one part, and write its labels into `choice` if they are proven best."""
        regrets = self._regrets
        while time.monotonic() < deadline:
            program, variables, labels = formulate(rows, regrets, self._best)
            # Not every solver takes a row without terms.
            without_terms = np.diff(program.matrix.indptr) == 0
            if not len(variables) or (program.upper[without_terms] < -TOLERANCE).any():
                return Status.INFEASIBLE
            if len(rows) == 1 and (column := _settling_column(program)) is not None:
                self.choice[rows.variables] = self._best[rows.variables]
                self.choice[variables[column]] = labels[column]
                return Status.OPTIMAL
            status, values = solved(self._solve, program, deadline)
            if status != Status.OPTIMAL:
                return Status(status)
            x = np.asarray(values, dtype=float) > 0.5
            if not 0 < program.costs[x].sum() < RESCALE_BELOW * LARGEST_COST:
                self.choice[rows.variables] = self._best[rows.variables]
                self.choice[variables[x]] = labels[x]
                return Status.OPTIMAL
            # No label that alone costs more than this answer is in the optimum. Without those,
            # the costs that matter are spread over the solver's whole range.
            affordable = regrets[variables[x], labels[x]].sum()
            regrets = np.where(regrets <= affordable, regrets, np.inf)
        return Status.UNKNOWN


def _settling_column(program: Program) -> int | None:
    """For one very long row, which slows some solvers: a column that is provably best alone."""
    if len(program.costs) < LONG_ROW:
        return None
    need, gains = -program.upper[0], -program.matrix[[0]].toarray()[0]
    # No set of columns covers the need at a better rate than the best column does.
    best = int(np.argmin(program.costs / np.clip(gains, TOLERANCE, need)))
    return best if gains[best] >= need else None


def _touched_parts(pool: LinearRows, known: int) -> Iterator[LinearRows]:
    """The pool's connected parts that hold a row from `known` on, with small ones in batches."""
    if len(pool.rows) <= BATCH_TERMS:
        yield pool
        return
    nodes = len(pool) + int(pool.variables.max()) + 1
    links = (np.ones(len(pool.rows)), (pool.rows, len(pool) + pool.variables))
    _, component = connected_components(csr_array(links, shape=(nodes, nodes)), directed=False)
    sizes = np.bincount(component[pool.rows], minlength=nodes)
    touched = np.unique(component[known : len(pool)])
    touched = touched[np.argsort(sizes[touched], kind="stable")]
    batches = np.full(nodes, -1)
    batches[touched] = np.cumsum(sizes[touched]) // BATCH_TERMS
    for batch in np.unique(batches[touched]):
        yield select_rows(pool, batches[component[: len(pool)]] == batch)
