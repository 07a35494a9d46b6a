"""The exact method around any 0-1 solver, and what it does when no proof comes at once."""

import time
from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from tempre.arrays import Ints
from tempre.errors import TempreError
from tempre.plugins.registry import record_of
from tempre.structured.cutting_planes import CuttingPlanes
from tempre.structured.decoder import Decoder
from tempre.structured.merging import Merged
from tempre.structured.problem import Problem, Solution, Status
from tempre.structured.program import Program
from tempre.structured.search import Search

# The shares of the time limit by which the first try at a proof, and improving, must end.
FIRST_PROOF, IMPROVING = 0.15, 0.7
# A short limit still leaves easy problems time for their proof, and any problem for a search.
LEAST_PROOF_SECONDS, LEAST_SEARCH_SECONDS = 0.3, 0.4
SEARCH_EFFORT = 2.5
# The variables that one step of improving sets free, and the vain steps after which it ends.
FREED, VAIN_STEPS = 60, 40


class ExactDecoder(Decoder):
    """A decoder that proves optimality. A subclass only solves small 0-1 programs.

    Starting from the argmax, it adds the rows that the labelling breaks, solves the connected
    parts that those touch, and repeats. Each labelling is optimal for a subset of the rows, so the
    first that breaks none is optimal for all of them. If that takes long, it searches for a good
    labelling, improves it piece by piece, and returns to the proof.
    """

    takes_any_constraint = True

    @abstractmethod
    def solve(self, program: Program, seconds: float) -> tuple[Status, ArrayLike | None]:
        """Solve at zero gap within `seconds`: the status, and x (C,) if there is one."""

    def decode(self, problem: Problem) -> Solution:
        started, limit = time.monotonic(), self.options.time_limit
        merged = Merged(problem)
        if not merged.has_labels:
            return problem.solution(problem.argmax(), Status.INFEASIBLE)
        planes = CuttingPlanes(merged, self._checked_solve)
        status = planes.run(started + min(limit, max(FIRST_PROOF * limit, LEAST_PROOF_SECONDS)))
        if status is Status.UNKNOWN:
            search = Search(merged, max(started + limit, time.monotonic() + LEAST_SEARCH_SECONDS))
            search.run(SEARCH_EFFORT)
            if search.best is not None and not search.proven:
                self._improve(search, search.best, started + IMPROVING * limit)
            if not search.proven:
                status = planes.run(started + limit, search.loss)
            if status in (Status.UNKNOWN, Status.FEASIBLE):
                search.least_loss = max(search.least_loss, merged.loss(planes.choice))
                return search.solution()
        if status is Status.INFEASIBLE:
            return problem.solution(problem.argmax(), status)
        return problem.solution(merged.expand(planes.choice), status)

    def _checked_solve(self, program: Program, seconds: float) -> tuple[Status, ArrayLike | None]:
        status, values = self.solve(program, seconds)
        if Status(status).consistent:
            x = np.asarray(values, dtype=float) > 0.5
            if x.shape != program.costs.shape or not program.holds(x):
                raise TempreError(
                    f"The decoder {record_of('decoder', self)} claims {status}, but its answer "
                    "breaks a row. Choose another, or repair it."
                )
        return status, values

    def _improve(self, search: Search, choice: Ints, deadline: float) -> None:
        """Solves exactly for a few variables at a time, with the others held."""
        merged, random, vain = search.merged, np.random.default_rng(0), 0
        every = np.arange(len(choice))
        while vain < VAIN_STEPS and time.monotonic() < deadline:
            free = _neighbourhood(merged, choice, random)
            regrets = np.full_like(merged.regrets, np.inf)
            regrets[every, choice] = merged.regrets[every, choice]
            regrets[free] = merged.regrets[free]
            planes, before = CuttingPlanes(merged, self._checked_solve, regrets), search.loss
            if planes.run(deadline) is Status.OPTIMAL:
                search.offer(choice := planes.choice)
            vain = 0 if search.loss < before else vain + 1


def _neighbourhood(merged: Merged, choice: Ints, random: np.random.Generator) -> Ints:
    """A few variables that want another label, with those that stand in their way."""
    wanting = np.flatnonzero(merged.regrets[np.arange(len(choice)), choice] > 0)
    free, trial = wanting[:0], choice.copy()
    for _ in range(4):
        if not len(wanting) or len(free) >= FREED:
            break
        seeds = random.choice(wanting, 2)
        trial[seeds] = merged.best[seeds]
        blocking = np.setdiff1d(merged.broken(trial).variables, free)
        free = np.union1d(np.r_[free, seeds], random.permutation(blocking)[:FREED])
        if len(near := free[merged.regrets[free, trial[free]] > 0]):
            wanting = near
    return free
