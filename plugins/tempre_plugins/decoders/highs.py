"""Exact decoding on HiGHS."""

import time
from functools import partial
from threading import Event

import highspy
import numpy as np
from highspy import HighsModelStatus, HighsStatus
from numpy.typing import ArrayLike

from tempre import ExactDecoder, Program, Status, TempreError

# Nearly every program is settled within a few relaxations, which together take a tenth of the
# time that HiGHS's own branch and bound needs to start.
MOST_NODES = 60


class Highs(ExactDecoder):
    """Exact decoding on the free solver HiGHS. The default, and the fastest."""

    def solve(self, program: Program, seconds: float) -> tuple[Status, ArrayLike | None]:
        deadline, stopped = time.monotonic() + seconds, Event()
        program.stoppers.append(stopped.set)
        status, x = _branch_briefly(program, seconds)
        seconds = deadline - time.monotonic()
        if status is not Status.UNKNOWN or seconds <= 0 or stopped.is_set():
            return status, x
        solver, count = _relaxation(program, seconds), len(program.costs)
        solver.changeColsIntegrality(count, np.arange(count), np.ones(count, dtype=np.uint8))
        solver.setOptionValue("mip_rel_gap", 0.0)
        solver.setOptionValue("mip_feasibility_tolerance", 1e-7)
        _run(solver)
        if solver.getModelStatus() == HighsModelStatus.kInfeasible:
            return Status.INFEASIBLE, None
        if solver.getInfo().primal_solution_status != highspy.kSolutionStatusFeasible:
            return Status.UNKNOWN, None
        proven = solver.getModelStatus() == HighsModelStatus.kOptimal
        return (Status.OPTIMAL if proven else Status.FEASIBLE), solver.getSolution().col_value


def _branch_briefly(program: Program, seconds: float) -> tuple[Status, ArrayLike | None]:
    """Depth-first branch and bound, in which each relaxation starts from the last one's basis."""
    solver, count = _relaxation(program, seconds), len(program.costs)
    solver.setOptionValue("presolve", "off")
    nodes = [(np.zeros(count), np.ones(count))]
    best, least = None, np.inf
    for _ in range(MOST_NODES):
        lower, upper = nodes.pop()
        solver.changeColsBounds(count, np.arange(count), lower, upper)
        _run(solver)
        outcome = solver.getModelStatus()
        if outcome not in (HighsModelStatus.kOptimal, HighsModelStatus.kInfeasible):
            break
        if outcome == HighsModelStatus.kOptimal and solver.getObjectiveValue() < least - 1e-6:
            x = np.array(solver.getSolution().col_value)
            fractions = np.abs(x - x.round())
            if fractions.max() < 1e-9:
                best, least = x, solver.getObjectiveValue()
            else:
                chosen = np.arange(count) == (fractions * (program.costs + 1)).argmax()
                nodes += [(lower, upper - chosen), (lower + chosen, upper)]
        if not nodes:
            return (Status.INFEASIBLE if best is None else Status.OPTIMAL), best
    return Status.UNKNOWN, None


def _relaxation(program: Program, seconds: float) -> highspy.Highs:
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("time_limit", seconds)
    matrix = program.matrix
    rows, columns = matrix.shape
    entries = matrix.nnz, matrix.indptr, matrix.indices, matrix.data
    codes = (
        solver.addVars(columns, np.zeros(columns), np.ones(columns)),
        solver.changeColsCost(columns, np.arange(columns), program.costs),
        solver.addRows(rows, np.full(rows, -np.inf), program.upper, *entries),
    )
    if HighsStatus.kError in codes:
        raise TempreError(
            f"HiGHS refuses a constraint, whose largest weight is {np.abs(matrix.data).max():g}. "
            "Scale its weights to below 1e15."
        )
    # HiGHS looks at its limit as it goes, which is cheaper than a callback.
    program.stoppers.append(partial(solver.setOptionValue, "time_limit", 0.0))
    return solver


def _run(solver: highspy.Highs) -> None:
    if solver.run() == HighsStatus.kError:
        outcome = solver.modelStatusToString(solver.getModelStatus())
        raise TempreError(f"HiGHS failed ({outcome}). Try --decoder cpsat.")
