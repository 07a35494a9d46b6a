"""Finding a good consistent labelling without a solver."""

import math
import time

import numpy as np

from tempre.arrays import Ints
from tempre.errors import TempreError
from tempre.structured.constraints import SearchTask, Table
from tempre.structured.greedy import decode_greedily
from tempre.structured.merging import Merged
from tempre.structured.polishing import polished
from tempre.structured.pricing import MOST_ROWS, Pricing
from tempre.structured.problem import Problem, Solution, Status, satisfies

PRICING_ROUNDS = 14
# Prices settle slowly if more is broken than there are variables, held within this range.
BROKEN_TO_PRICE = 400, 900
# Nothing more is tried once the labels are known to lose at most this share more than the best.
CLOSE_ENOUGH = 0.01
MOST_TUPLES_TO_PROPAGATE = 2_000_000


def decode_by_search(problem: Problem, time_limit: float = math.inf, effort: float = 1) -> Solution:
    """The best of the constraints' own proposals, and of labellings found by pricing broken rows.

    The work is counted in steps, times `effort`, so a rerun within the limit gives the same labels.
    """
    deadline, merged = time.monotonic() + time_limit, Merged(problem)
    if not merged.has_labels:
        return problem.solution(problem.argmax(), Status.INFEASIBLE)
    search = Search(merged, deadline)
    search.run(effort)
    return search.solution()


class Search:
    """Keeps the best consistent labels (M,) so far, and the least loss that any can have."""

    def __init__(self, merged: Merged, deadline: float) -> None:
        self.merged, self.problem, self.deadline = merged, merged.problem, deadline
        self.best: Ints | None = None
        self.loss, self.least_loss = math.inf, 0.0
        self._infeasible = False
        self._tables = [each for each in merged.constraints if isinstance(each, Table)]

    @property
    def proven(self) -> bool:
        return self._infeasible or self.least_loss >= self.loss * (1 - 1e-9)

    def solution(self) -> Solution:
        if self.best is None:
            status = Status.INFEASIBLE if self._infeasible else Status.UNKNOWN
            return self.merged.solution(self.merged.best, status, self.least_loss)
        status = Status.OPTIMAL if self.proven else Status.FEASIBLE
        return self.merged.solution(self.best, status, self.least_loss)

    def offer(self, choice: Ints) -> None:
        """The labels must be consistent."""
        if (loss := self.merged.loss(choice)) < self.loss:
            self.best, self.loss = choice, loss

    def run(self, effort: float) -> None:
        merged = self.merged
        argmax = merged.expand(merged.best)
        broken, most = 0, np.clip(len(merged.best), *BROKEN_TO_PRICE)
        for each in merged.constraints:
            if broken <= most:
                broken += (
                    each.violations(argmax) if each in self._tables else len(each.broken(argmax))
                )
        if not broken:
            self.offer(merged.best)
            return
        promising = broken <= most
        if promising:
            # Half of the time stays for the proposals.
            self._price(effort, (time.monotonic() + self.deadline) / 2)
        if self.least_loss < self.loss * (1 - CLOSE_ENOUGH):
            self._take_proposals(effort)
        if not promising and (self.best is None or (effort > 1 and broken < MOST_ROWS / 10)):
            self._price(effort, (2 * time.monotonic() + self.deadline) / 3)
        if self.best is None:
            self._propagate()

    def _price(self, effort: float, deadline: float) -> None:
        pricing = Pricing(self.merged, deadline)
        for choice in pricing.labellings(PRICING_ROUNDS):
            self.least_loss = pricing.least_loss
            self.offer(polished(self.merged, choice, effort, self.deadline))
            if self.proven:
                break
        self.least_loss = pricing.least_loss

    def _take_proposals(self, effort: float) -> None:
        merged, problem = self.merged, self.problem
        allowed = problem.allowed.copy()
        for table in (each for each in self._tables if each.allowed.ndim == 1):
            allowed[table.variables[:, 0], : len(table.allowed)] &= table.allowed[: merged.width]
        task = SearchTask(problem.scores, allowed, problem.constraints, effort, self.deadline)
        for constraint in problem.constraints:
            for proposal in constraint.propose(task):
                labels = np.asarray(proposal)
                fits = labels.shape == (len(allowed),) and labels.dtype.kind in "iu"
                if not (fits and ((labels >= 0) & (labels < merged.width)).all()):
                    raise TempreError(
                        f"{type(constraint).__name__}.propose must give {len(allowed)} label "
                        "indices at a time. Repair it, or leave its constraint set out."
                    )
                if (choice := self._mended(merged.choice(labels))) is not None:
                    self.offer(polished(merged, choice, effort, self.deadline, proposed=True))

    def _mended(self, choice: Ints) -> Ints | None:
        """Consistent labels near a proposal, which need only have met its own constraint."""
        merged = self.merged
        if satisfies(self.problem, merged.expand(choice)):
            return choice
        leaving = np.arange(merged.width) != choice[:, None]
        step = merged.regrets[np.isfinite(merged.regrets)].max(initial=0) or 1.0
        pricing = Pricing(merged, self.deadline, merged.regrets + 2 * step * leaving)
        return next(pricing.labellings(1), None)

    def _propagate(self) -> None:
        """The last resort, which never fails on tables that can be met, given time."""
        seconds = self.deadline - time.monotonic()
        if seconds <= 0 or sum(len(t.variables) for t in self._tables) > MOST_TUPLES_TO_PROPAGATE:
            return
        tables = [each for each in self.problem.constraints if isinstance(each, Table)]
        found = decode_greedily(Problem(self.problem.scores, tables, self.problem.allowed), seconds)
        self._infeasible = found.status is Status.INFEASIBLE
        choice = self._mended(self.merged.choice(found.labels)) if found.status.consistent else None
        if choice is not None:
            self.offer(choice)
