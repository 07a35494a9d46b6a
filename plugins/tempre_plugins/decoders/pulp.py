"""Exact decoding on any solver that PuLP finds."""

import time
import warnings
from functools import partial
from threading import Event
from typing import Any

import pulp
from numpy.typing import ArrayLike

from tempre import ExactDecoder, Program, Status, TempreError

# PuLP cannot be stopped while it hands a model over, so it gets none that would overrun.
TERMS_A_SECOND = 30_000


class Pulp(ExactDecoder):
    """Exact decoding through PuLP, on HiGHS, CBC or any other solver that it finds."""

    class Options(ExactDecoder.Options):
        solver: str = "HiGHS"
        """PuLP's name for the solver, or CBC for whichever CBC it finds."""

    options: Options

    def check(self) -> None:
        self._solver(self.options.time_limit)

    def _solver(self, seconds: float) -> Any:
        wanted = self.options.solver.upper()
        names = ("PULP_CBC_CMD", "COIN_CMD") if wanted == "CBC" else (wanted,)
        # PuLP 3.3 warns that version 4 drops its bundled CBC.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            for name in pulp.listSolvers():
                if name.upper() in names:
                    solver = pulp.getSolver(name, msg=False, timeLimit=seconds, gapRel=0.0)
                    if solver.available():
                        return solver
            found = ", ".join(pulp.listSolvers(onlyAvailable=True))
        raise TempreError(
            f"PuLP finds no solver {self.options.solver!r}. Install it, or set decoder.solver to "
            f"one of: {found}."
        )

    def solve(self, program: Program, seconds: float) -> tuple[Status, ArrayLike | None]:
        deadline = time.monotonic() + seconds
        if program.matrix.nnz > TERMS_A_SECOND * max(seconds, 0.1):
            return Status.UNKNOWN, None
        stopped = Event()
        model = pulp.LpProblem("decoding", pulp.LpMinimize)
        program.stoppers.extend([stopped.set, partial(_stop_highs, model)])
        x = [model.add_variable(f"x{n}", cat="Binary") for n in range(len(program.costs))]
        model += pulp.lpDot(x, program.costs.tolist())
        matrix = program.matrix
        for start, stop, bound in zip(
            matrix.indptr, matrix.indptr[1:], program.upper, strict=False
        ):
            if stopped.is_set():
                return Status.UNKNOWN, None
            terms = [x[column] for column in matrix.indices[start:stop]]
            if terms:
                model += pulp.lpDot(terms, matrix.data[start:stop].tolist()) <= float(bound)
        solver = self._solver(max(deadline - time.monotonic(), 1e-3))
        status = _status(model, model.solve(solver))
        return status, [each.value() or 0.0 for each in x] if status.consistent else None


def _stop_highs(model: Any) -> None:
    """Solvers in other processes get Ctrl-C themselves."""
    if set_option := getattr(getattr(model, "solverModel", None), "setOptionValue", None):
        set_option("time_limit", 0.0)


def _status(model: Any, result: Any) -> Status:
    if isinstance(result, int):
        # PuLP 3.3 says Optimal after a time-out too, and only sol_status tells them apart.
        found, proven = model.sol_status > 0, model.sol_status == pulp.LpSolutionOptimal
        infeasible = result == pulp.LpStatusInfeasible
    else:
        found, proven = result.has_solution, result.status == pulp.LpSolveStatus.Optimal
        infeasible = result.status == pulp.LpSolveStatus.Infeasible
    if infeasible:
        return Status.INFEASIBLE
    return Status.OPTIMAL if proven else Status.FEASIBLE if found else Status.UNKNOWN
