"""Exact decoding on OR-Tools' CP-SAT."""

import numpy as np
from numpy.typing import ArrayLike
from ortools.sat.python import cp_model

from tempre import ExactDecoder, Program, Status

# CP-SAT takes integers only.
COST_SCALE = 1e6
ROW_SCALE = 1e10

_STATUSES = {
    cp_model.OPTIMAL: Status.OPTIMAL,
    cp_model.FEASIBLE: Status.FEASIBLE,
    cp_model.INFEASIBLE: Status.INFEASIBLE,
}


class CpSat(ExactDecoder):
    """Exact decoding on the free solver CP-SAT, of OR-Tools."""

    def solve(self, program: Program, seconds: float) -> tuple[Status, ArrayLike | None]:
        model = cp_model.CpModel()
        x = [model.new_bool_var("") for _ in program.costs]
        matrix = program.matrix
        scale = 1.0 if (matrix.data == matrix.data.round()).all() else ROW_SCALE
        weights = (matrix.data * scale).round().astype(np.int64).tolist()
        bounds = np.floor((program.upper + 1e-7) * scale).astype(np.int64).tolist()
        for start, stop, bound in zip(matrix.indptr, matrix.indptr[1:], bounds, strict=False):
            terms = [x[column] for column in matrix.indices[start:stop]]
            model.add(cp_model.LinearExpr.weighted_sum(terms, weights[start:stop]) <= bound)
        costs = (program.costs * COST_SCALE).round().astype(np.int64).tolist()
        model.minimize(cp_model.LinearExpr.weighted_sum(x, costs))
        solver = cp_model.CpSolver()
        solver.parameters.max_time_in_seconds = seconds
        # One worker repeats its answers, but stalls unless every row is in its relaxation.
        solver.parameters.num_workers = 1
        solver.parameters.linearization_level = 2
        solver.parameters.cp_model_presolve = False
        solver.parameters.catch_sigint_signal = False
        status = _STATUSES.get(solver.solve(model), Status.UNKNOWN)
        return status, [solver.value(each) for each in x] if status.consistent else None
