"""Exact decoding on OR-Tools' CP-SAT."""

import time
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from ortools.sat.python import cp_model

from tempre import ExactDecoder, Program, Status, TempreError

# CP-SAT takes integers only.
COST_SCALE = 1e6
ROW_SCALE = 1e10
LARGEST_SUM = 2.0**58

_STATUSES = {
    cp_model.OPTIMAL: Status.OPTIMAL,
    cp_model.FEASIBLE: Status.FEASIBLE,
    cp_model.INFEASIBLE: Status.INFEASIBLE,
}


class CpSat(ExactDecoder):
    """Exact decoding on the free solver CP-SAT, of OR-Tools."""

    def solve(self, program: Program, seconds: float) -> tuple[Status, ArrayLike | None]:
        deadline = time.monotonic() + seconds
        model = cp_model.CpModel()
        x = [model.new_bool_var("") for _ in program.costs]
        matrix = program.matrix
        reach = abs(matrix).sum(axis=1)
        whole = (matrix.data == matrix.data.round()).all()
        # Each row is scaled as finely as its sum leaves room for.
        scales = np.minimum(1.0 if whole else ROW_SCALE, LARGEST_SUM / (reach + 1))
        scales = 2 ** np.floor(np.log2(scales))
        weights = (matrix.data * np.repeat(scales, np.diff(matrix.indptr))).round()
        upper = np.clip(program.upper + 1e-7, -reach - 1, reach + 1)
        bounds = np.floor(upper * scales).astype(np.int64).tolist()
        factors, columns = weights.astype(np.int64).tolist(), matrix.indices.tolist()
        for (start, stop), bound in zip(pairwise(matrix.indptr.tolist()), bounds, strict=True):
            if time.monotonic() > deadline:
                return Status.UNKNOWN, None
            terms = [x[column] for column in columns[start:stop]]
            model.add(cp_model.LinearExpr.weighted_sum(terms, factors[start:stop]) <= bound)
        costs = (program.costs * COST_SCALE).round().astype(np.int64).tolist()
        model.minimize(cp_model.LinearExpr.weighted_sum(x, costs))
        solver = cp_model.CpSolver()
        solver.parameters.max_time_in_seconds = max(deadline - time.monotonic(), 0)
        program.stoppers.append(solver.stop_search)
        # One worker repeats its answers, but stalls unless every row is in its relaxation.
        solver.parameters.num_workers = 1
        solver.parameters.linearization_level = 2
        solver.parameters.cp_model_presolve = False
        solver.parameters.catch_sigint_signal = False
        if (outcome := solver.solve(model)) == cp_model.MODEL_INVALID:
            raise TempreError(f"CP-SAT failed: {model.validate():.200}. Try --decoder highs.")
        status = _STATUSES.get(outcome, Status.UNKNOWN)
        return status, [solver.value(each) for each in x] if status.consistent else None
