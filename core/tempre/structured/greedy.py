"""Greedy decoding with propagation."""

import math
import time

import numpy as np

from tempre.arrays import Ints
from tempre.errors import TempreError
from tempre.structured.constraints import Table
from tempre.structured.merging import Merged
from tempre.structured.problem import Problem, Solution, Status
from tempre.structured.propagation import Domains


def decode_greedily(problem: Problem, time_limit: float = math.inf) -> Solution:
    """Fix the surest variable, propagate, and repeat, backing out of dead ends.

    The problem's constraints must all be tables.
    """
    for constraint in problem.constraints:
        if not isinstance(constraint, Table):
            raise TempreError(
                f"Greedy decoding handles tables only, and {type(constraint).__name__} is none. "
                "Choose an exact decoder, or leave that constraint set out."
            )
    deadline = time.monotonic() + time_limit
    merged = Merged(problem)
    if not merged.has_labels:
        return problem.solution(problem.argmax(), Status.INFEASIBLE)
    if not problem.violations(labels := merged.expand(merged.best)):
        return problem.solution(labels, Status.OPTIMAL)
    domains = Domains(merged, [c for c in merged.constraints if isinstance(c, Table)], deadline)
    try:
        status = _Search(domains).run()
    except TimeoutError:
        status = Status.UNKNOWN
    labels = merged.expand(domains.open.argmax(axis=1)) if status.consistent else problem.argmax()
    return problem.solution(labels, status)


class _Search:
    def __init__(self, domains: Domains) -> None:
        self.domains = domains
        # Each variable's least open regret, and its lead over the next (-1 once it is fixed).
        self.least = np.zeros(len(domains.open))
        self.lead = np.zeros(len(domains.open))

    def run(self) -> Status:
        domains = self.domains
        everything = np.arange(len(domains.open))
        if not domains.propagate(everything):
            return Status.INFEASIBLE
        self._refresh(everything)
        decisions: list[tuple[int, int, int]] = []
        stuck = None
        while self.lead[variable := int(self.lead.argmax())] >= 0:
            if time.monotonic() > domains.deadline:
                return Status.UNKNOWN
            # Retrying the variable that failed finds the decision at fault without a search
            # through all the unrelated ones made since.
            if stuck is not None and self.lead[stuck] >= 0:
                variable = stuck
            mark = len(domains.trail)
            label = self._fix_best(variable)
            if label is not None:
                decisions.append((mark, variable, label))
                self._refresh(domains.changed_since(mark))
                stuck = None
                continue
            stuck = variable
            if not self._back_out(decisions):
                return Status.INFEASIBLE
            self._refresh(everything)
        return Status.FEASIBLE

    def _fix_best(self, variable: int) -> int | None:
        """Fix the label whose consequences lose the least score, if any label survives them."""
        domains = self.domains
        regrets = domains.open_regrets(np.array([variable]))[0]
        ranked = [int(label) for label in np.argsort(regrets) if np.isfinite(regrets[label])]
        own_losses = [*(regrets[ranked] - self.least[variable]), math.inf]
        mark, best, best_loss = len(domains.trail), None, math.inf
        for label, next_own_loss in zip(ranked, own_losses[1:], strict=True):
            if self._fix(variable, label):
                changed = domains.changed_since(mark)
                loss = (domains.open_regrets(changed).min(axis=1) - self.least[changed]).sum()
                if loss < best_loss:
                    best, best_loss = label, loss
                    if loss <= next_own_loss:
                        return label
            domains.undo(mark)
            if best is not None and best_loss <= next_own_loss:
                break
        if best is not None:
            self._fix(variable, best)
        return best

    def _fix(self, variable: int, label: int) -> bool:
        others = np.flatnonzero(self.domains.open[variable])
        return self.domains.remove(variable * self.domains.width + others[others != label])

    def _back_out(self, decisions: list[tuple[int, int, int]]) -> bool:
        while decisions:
            mark, variable, label = decisions.pop()
            self.domains.undo(mark)
            if self.domains.remove(np.array([variable * self.domains.width + label])):
                return True
        return False

    def _refresh(self, variables: Ints) -> None:
        ranked = np.sort(self.domains.open_regrets(variables), axis=1)
        self.least[variables] = ranked[:, 0]
        runner_up = ranked[:, 1] if ranked.shape[1] > 1 else np.inf
        self.lead[variables] = np.where(np.isfinite(runner_up), runner_up - ranked[:, 0], -1)
