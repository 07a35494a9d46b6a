"""How sure a solution is: what other labellings would score."""

from collections.abc import Sequence

import numpy as np

from tempre.arrays import Floats
from tempre.errors import TempreError
from tempre.structured.constraints import LinearRows
from tempre.structured.decoder import Decoder
from tempre.structured.problem import Problem, Solution, Status

MOST_BEST = 1_000
# As a share of the scores' range: a smaller margin is rounding.
TIE = 1e-9


def margins(problem: Problem, decoder: Decoder, variables: Sequence[int] | None = None) -> Floats:
    """For each variable (N,), the objective that is lost if its label must change.

    0 is a tie, infinity means that no other label fits, and NaN that a decode was not proven
    optimal. It decodes once for each variable.
    """
    asked = range(len(problem.scores)) if variables is None else variables
    best, lost = decoder.decode(problem), np.full(len(problem.scores), np.nan)
    spread = np.abs(problem.scores - problem.scores.mean(axis=1, keepdims=True)).max(initial=0)
    for variable in asked if best.status == Status.OPTIMAL else ():
        if lost[variable] == 0:
            continue
        allowed = problem.allowed.copy()
        allowed[variable, best.labels[variable]] = False
        other = decoder.decode(Problem(problem.scores, problem.constraints, allowed))
        if other.status == Status.INFEASIBLE:
            lost[variable] = np.inf
        elif Status(other.status).consistent and best.objective - other.objective <= TIE * spread:
            lost[other.labels != best.labels] = 0
        elif other.status == Status.OPTIMAL:
            lost[variable] = best.objective - other.objective
    return lost[list(asked)]


def k_best(
    problem: Problem, decoder: Decoder, k: int, variables: Sequence[int] | None = None
) -> list[Solution]:
    """The `k` best consistent labellings, best first, or as many as there are.

    Any two differ in one of `variables`: all, by default. A solution is `optimal` if it is proven
    to be the best of those that are left.
    """
    if not 1 <= k <= MOST_BEST:
        raise TempreError(f"Cannot list the {k} best labellings. Ask for 1 to {MOST_BEST:,}.")
    own = np.arange(len(problem.scores)) if variables is None else np.asarray(variables, np.intp)
    constraints, found = list(problem.constraints), list[Solution]()
    while len(found) < k:
        solution = decoder.decode(Problem(problem.scores, constraints, problem.allowed))
        if not Status(solution.status).consistent:
            break
        found.append(solution)
        same = np.eye(problem.scores.shape[1])[solution.labels[own]]
        constraints.append(LinearRows.at_most(own, same, len(own) - 1))
    return found
