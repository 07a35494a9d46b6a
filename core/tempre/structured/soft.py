"""Soft constraints: each broken row has a slack variable, which costs the constraint's weight."""

import time
from collections.abc import Sequence

import numpy as np

from tempre.arrays import Ints
from tempre.structured.constraints import (
    Constraint,
    LinearRows,
    Table,
    join_rows,
    row_keys,
    select_rows,
)
from tempre.structured.decoder import Decoder, limited
from tempre.structured.problem import Problem, Solution, Status, checked

# A heuristic may go on breaking new rows for a long time, to little gain.
MOST_UNPROVEN_ROUNDS = 12


class Softened(Decoder):
    """`decoder`, with `soft` constraints beside each problem's own: (constraint, weight) pairs.

    The objective is less the weight for each violation. `decoder` sees only ordinary problems.
    """

    def __init__(self, decoder: Decoder, soft: Sequence[tuple[Constraint, float]]) -> None:
        self.decoder, self.soft, self.options = decoder, soft, decoder.options

    def decode(self, problem: Problem) -> Solution:
        limit = self.options.time_limit
        deadline, count = time.monotonic() + limit, len(problem.scores)
        soft = checked((constraint for constraint, _ in self.soft), problem.allowed)
        met = [_Met(constraint, weight) for constraint, weight in self.soft]
        tries: list[Solution] = []
        bound = problem.solution(problem.argmax(), Status.UNKNOWN).objective
        unproven = 0
        # The last part of the time is kept for labels that break nothing.
        while (seconds := deadline - 0.4 * limit - time.monotonic()) > 0 or not tries:
            found = limited(self.decoder, seconds).decode(_with_slacks(problem, met))
            tries.append(self._charged(problem, found.labels[:count], found.status))
            if not Status(found.status).consistent:
                break
            labels, proven = tries[-1].labels, found.status == Status.OPTIMAL
            fresh = sum(each.meet(labels) for each in met)
            if all(each.charges_as_counted(labels) for each in met):
                if proven and not fresh:
                    return tries[-1]
                bound = min(bound, found.objective if proven else found.bound or bound)
            if not fresh or (unproven := unproven + (not proven)) > MOST_UNPROVEN_ROUNDS:
                break
        if tries[0].status is Status.INFEASIBLE or not self.decoder.enforces_constraints:
            return tries[0]
        hard = Problem(problem.scores, [*problem.constraints, *soft], problem.allowed)
        found = limited(self.decoder, deadline - time.monotonic()).decode(hard)
        tries.append(self._charged(problem, found.labels, found.status))
        if not (consistent := [each for each in tries if each.status.consistent]):
            return tries[0]
        best = max(consistent, key=lambda each: each.objective)
        return Solution(best.labels, best.objective, Status.FEASIBLE, max(bound, best.objective))

    def _charged(self, problem: Problem, labels: Ints, status: Status) -> Solution:
        cost = sum(weight * constraint.violations(labels) for constraint, weight in self.soft)
        objective = problem.solution(labels, status).objective - cost
        proven = status == Status.OPTIMAL
        return Solution(labels, objective, Status(status), objective if proven else None)


class _Met:
    """The tuples or rows of one soft constraint that some labelling has broken."""

    def __init__(self, constraint: Constraint, weight: float) -> None:
        self.constraint, self.weight = constraint, weight
        self.numbers: Ints = np.zeros(0, dtype=np.intp)
        self.rows = LinearRows.none()

    def __len__(self) -> int:
        return len(self.numbers)

    def meet(self, labels: Ints) -> int:
        """Takes in what the labels (V,) break, and counts what is new."""
        constraint, known = self.constraint, len(self)
        if isinstance(constraint, Table):
            holds = constraint.allowed[tuple(labels[constraint.variables].T)]
            self.numbers = np.union1d(self.numbers, np.flatnonzero(~holds))
        elif len(rows := constraint.broken(labels)):
            keys = row_keys(rows).view(np.intp)
            fresh = ~np.isin(keys, self.numbers)
            self.numbers = np.r_[self.numbers, keys[fresh]]
            width = max(rows.weights.shape[1], self.rows.weights.shape[1])
            self.rows = join_rows([self.rows, select_rows(rows, fresh)], width)
        return len(self) - known

    def charges_as_counted(self, labels: Ints) -> bool:
        """False for a constraint that lists only some of its broken rows, and has listed more."""
        own = self.constraint
        return isinstance(own, Table) or len(self.rows.broken(labels)) == own.violations(labels)

    def slackened(self, slacks: Ints, width: int) -> Constraint:
        """What was met, where label 1 of each slack variable (N,) excuses its tuple or row."""
        if isinstance(table := self.constraint, Table):
            allowed = np.stack([table.allowed, np.ones_like(table.allowed)], axis=-1)
            return Table(np.column_stack([table.variables[self.numbers], slacks]), allowed)
        rows = join_rows([self.rows], width)
        most = np.bincount(rows.rows, rows.weights.max(axis=1), len(rows))
        excuses = np.outer(rows.upper - most, np.arange(width) == 1)
        return LinearRows(
            np.r_[rows.rows, np.arange(len(rows))],
            np.r_[rows.variables, slacks],
            np.vstack([rows.weights, excuses]),
            rows.upper,
        )


def _with_slacks(problem: Problem, met: Sequence[_Met]) -> Problem:
    if not (total := sum(map(len, met))):
        return problem
    count, own_width = problem.scores.shape
    padding = (0, total), (0, max(2 - own_width, 0))
    scores, allowed = np.pad(problem.scores, padding), np.pad(problem.allowed, padding)
    allowed[count:, :2] = True
    constraints = list(problem.constraints)
    for each in filter(len, met):
        slacks, count = np.arange(count, count + len(each)), count + len(each)
        scores[slacks, 1] = -each.weight
        constraints.append(each.slackened(slacks, scores.shape[1]))
    return Problem(scores, constraints, allowed)
