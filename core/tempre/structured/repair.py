"""The exact decoders' last resort, when their time is up."""

import time

import numpy as np

from tempre.arrays import Bools, Ints
from tempre.structured.constraints import Table
from tempre.structured.greedy import decode_greedily
from tempre.structured.merging import Merged
from tempre.structured.problem import Problem, Solution, Status

LEAST_REPAIR_SECONDS = 10.0


def repair(problem: Problem, labels: Ints, time_limit: float) -> Solution:
    """A consistent labelling for a search that ran out of time at `labels` (V,), or `unknown`.

    Tables are propagated. For any other broken row, the cheapest label to give up is banned.
    """
    deadline = time.monotonic() + max(time_limit, LEAST_REPAIR_SECONDS)
    if not problem.violations(labels):
        return problem.solution(labels, Status.FEASIBLE)
    tables = [constraint for constraint in problem.constraints if isinstance(constraint, Table)]
    allowed = problem.allowed.copy()
    while (seconds := deadline - time.monotonic()) > 0:
        attempt = decode_greedily(Problem(problem.scores, tables, allowed), seconds)
        if not attempt.status.consistent:
            break
        if not problem.violations(attempt.labels):
            return problem.solution(attempt.labels, Status.FEASIBLE)
        if not _ban_culprits(problem, attempt.labels, allowed):
            break
    return problem.solution(labels, Status.UNKNOWN)


def _ban_culprits(problem: Problem, labels: Ints, allowed: Bools) -> bool:
    banned = np.zeros(len(labels), dtype=bool)
    merged = Merged(Problem(problem.scores, problem.constraints, allowed))
    choice = np.zeros(len(merged.regrets), dtype=np.intp)
    choice[merged.owners] = (merged.label_maps == labels[:, None]).argmax(axis=1)
    rows = merged.broken(choice)
    terms, held = np.arange(len(rows.rows)), choice[rows.variables]
    helps = rows.weights < rows.weights[terms, held][:, None]
    regrets = merged.regrets[rows.variables]
    prices = np.where(helps, regrets, np.inf).min(axis=1) - regrets[terms, held]
    settled = np.zeros(len(rows), dtype=bool)
    for term in np.argsort(prices, kind="stable")[: np.isfinite(prices).sum()]:
        if not settled[rows.rows[term]]:
            settled[rows.rows[rows.variables == rows.variables[term]]] = True
            banned |= merged.owners == rows.variables[term]
    allowed[banned, labels[banned]] = False
    return bool(banned.any())
