"""Exact decoding on HiGHS."""

import time

import highspy
import numpy as np
from numpy.typing import ArrayLike

from tempre import ExactDecoder, Program, Status


class Highs(ExactDecoder):
    """Exact decoding on the free solver HiGHS."""

    def solve(self, program: Program, seconds: float) -> tuple[Status, ArrayLike | None]:
        deadline = time.monotonic() + seconds
        solver = _relaxation(program)
        # The relaxation is nearly always integral, and far cheaper than starting branch and bound.
        status, x = _run(solver, seconds)
        if status is not Status.OPTIMAL:
            return (status if status is Status.INFEASIBLE else Status.UNKNOWN), None
        if np.abs(x - x.round()).max() < 1e-9:
            return status, x
        count = len(x)
        solver.changeColsIntegrality(count, np.arange(count), np.ones(count, dtype=np.uint8))
        solver.setOptionValue("presolve", "on")
        solver.setOptionValue("mip_rel_gap", 0.0)
        solver.setOptionValue("mip_feasibility_tolerance", 1e-7)
        solver.setOptionValue("mip_heuristic_run_feasibility_jump", False)
        solver.clearSolver()
        return _run(solver, max(deadline - time.monotonic(), 0.0))


def _relaxation(program: Program) -> highspy.Highs:
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("presolve", "off")
    matrix = program.matrix
    rows, columns = matrix.shape
    solver.addVars(columns, np.zeros(columns), np.ones(columns))
    solver.changeColsCost(columns, np.arange(columns), program.costs)
    lower = np.full(rows, -np.inf)
    solver.addRows(
        rows, lower, program.upper, matrix.nnz, matrix.indptr, matrix.indices, matrix.data
    )
    return solver


def _run(solver: highspy.Highs, seconds: float) -> tuple[Status, np.ndarray]:
    solver.setOptionValue("time_limit", seconds)
    solver.run()
    outcome, solution = solver.getModelStatus(), solver.getSolution()
    x = np.array(solution.col_value)
    if outcome == highspy.HighsModelStatus.kOptimal:
        return Status.OPTIMAL, x
    if outcome == highspy.HighsModelStatus.kInfeasible:
        return Status.INFEASIBLE, x
    found = solver.getInfo().primal_solution_status == highspy.kSolutionStatusFeasible
    return (Status.FEASIBLE if found else Status.UNKNOWN), x
