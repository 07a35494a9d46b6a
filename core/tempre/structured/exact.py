"""The exact method: cutting planes around any 0-1 solver."""

import time
from abc import abstractmethod
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from tempre.arrays import Ints
from tempre.errors import TempreError
from tempre.plugins.registry import record_of
from tempre.structured.constraints import TOLERANCE, LinearRows, join_rows, select_rows
from tempre.structured.decoder import Decoder
from tempre.structured.merging import Merged
from tempre.structured.problem import Problem, Solution, Status
from tempre.structured.program import LARGEST_COST, Program, formulate
from tempre.structured.repair import repair

# Below this many terms, starting the solver costs more than solving, so parts go in together.
BATCH_TERMS = 300
# An answer that costs less than this share of the dearest column may hide rounding errors.
RESCALE_BELOW = 1e-3


class ExactDecoder(Decoder):
    """A decoder that proves optimality. A subclass only solves small 0-1 programs.

    Starting from the argmax, it adds the rows that the labelling breaks, solves the connected
    parts that those touch, and repeats. Each labelling is optimal for a subset of the rows, so the
    first that breaks none is optimal for all of them.
    """

    @abstractmethod
    def solve(self, program: Program, seconds: float) -> tuple[Status, ArrayLike | None]:
        """Solve at zero gap within `seconds`: the status, and x (C,) if there is one."""

    def decode(self, problem: Problem) -> Solution:
        deadline = time.monotonic() + self.options.time_limit
        merged = Merged(problem)
        if not merged.has_labels:
            return problem.solution(problem.argmax(), Status.INFEASIBLE)
        choice = merged.best.copy()
        pool = LinearRows.none()
        while len(fresh := merged.broken(choice)):
            if len(fresh.broken(choice)) < len(fresh):
                raise TempreError("A constraint's `broken` returned rows that are not broken.")
            known = len(pool)
            pool = join_rows([pool, fresh], merged.width) if known else fresh
            for part in _touched_parts(pool, known):
                status = self._relabel(part, merged, choice, deadline)
                if status is Status.INFEASIBLE:
                    return problem.solution(problem.argmax(), status)
                if status is not Status.OPTIMAL:
                    return repair(problem, merged.expand(choice), self.options.time_limit)
        return problem.solution(merged.expand(choice), Status.OPTIMAL)

    def _relabel(self, rows: LinearRows, merged: Merged, choice: Ints, deadline: float) -> Status:
        """Solve one part, and write its labels into `choice`."""
        regrets = merged.regrets
        while (seconds := deadline - time.monotonic()) > 0:
            program, variables, labels = formulate(rows, regrets, merged.best)
            # Not every solver takes a row without terms.
            without_terms = np.diff(program.matrix.indptr) == 0
            if not len(variables) or (program.upper[without_terms] < -TOLERANCE).any():
                return Status.INFEASIBLE
            status, values = self.solve(program, seconds)
            if not Status(status).consistent:
                return Status(status)
            x = np.asarray(values, dtype=float) > 0.5
            if x.shape != program.costs.shape or not program.holds(x):
                raise TempreError(
                    f"The decoder {record_of('decoder', self)} claims {status}, but its answer "
                    "breaks a row. Choose another, or repair it."
                )
            choice[rows.variables] = merged.best[rows.variables]
            choice[variables[x]] = labels[x]
            loss = program.costs[x].sum()
            if status != Status.OPTIMAL or not 0 < loss < RESCALE_BELOW * LARGEST_COST:
                return Status(status)
            # No label that alone costs more than this answer is in the optimum. Without those,
            # the costs that matter are spread over the solver's whole range.
            affordable = regrets[variables[x], labels[x]].sum()
            regrets = np.where(regrets <= affordable, regrets, np.inf)
        return Status.UNKNOWN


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
