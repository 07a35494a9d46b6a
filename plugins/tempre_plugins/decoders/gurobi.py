"""Exact decoding on Gurobi."""

import logging
from functools import cache
from threading import current_thread, main_thread

import gurobipy
from gurobipy import GRB
from numpy.typing import ArrayLike

from tempre import ExactDecoder, Program, Status, TempreError
from tempre_plugins.decoders.highs import Highs

log = logging.getLogger(__name__)

FALLBACKS = "sub-problems sent to HiGHS"


class Gurobi(ExactDecoder):
    """Exact decoding on Gurobi, the paper's solver. Pip's licence is not for production."""

    class Options(ExactDecoder.Options):
        fallback: bool = True
        """Send a sub-problem that is too large for the licence to HiGHS. If off, it is an error."""

    options: Options

    def check(self) -> None:
        _environment()

    def solve(self, program: Program, seconds: float) -> tuple[Status, ArrayLike | None]:
        with gurobipy.Model(env=_environment()) as model:
            model.Params.TimeLimit = seconds
            x = model.addMVar(len(program.costs), vtype=GRB.BINARY, obj=program.costs)
            model.addMConstr(program.matrix, x, "<", program.upper)
            program.stoppers.append(model.terminate)
            try:
                model.optimize()
            except gurobipy.GurobiError as error:
                if error.errno != GRB.Error.SIZE_LIMIT_EXCEEDED:
                    raise TempreError(f"Gurobi failed: {error}. Try --decoder highs.") from error
                return self._fall_back(program, seconds)
            finally:
                program.stoppers.clear()
            if model.Status == GRB.INTERRUPTED and current_thread() is main_thread():
                raise KeyboardInterrupt  # Gurobi takes the signal for itself.
            if model.Status in (GRB.INFEASIBLE, GRB.INF_OR_UNBD):
                return Status.INFEASIBLE, None
            if not model.SolCount:
                return Status.UNKNOWN, None
            return (Status.OPTIMAL if model.Status == GRB.OPTIMAL else Status.FEASIBLE), x.X

    def _fall_back(self, program: Program, seconds: float) -> tuple[Status, ArrayLike | None]:
        rows, columns = program.matrix.shape
        cause = f"A sub-problem of {columns} variables and {rows} rows exceeds the Gurobi licence"
        if not self.options.fallback:
            raise TempreError(
                f"{cause}. Use a full licence, --set decoder.fallback=true or --decoder highs."
            )
        if not self.counts[FALLBACKS]:
            log.warning("%s, so HiGHS solves it and any others like it.", cause)
        self.counts[FALLBACKS] += 1
        return Highs().solve(program, seconds)


@cache
def _environment() -> gurobipy.Env:
    quiet_and_exact = {"OutputFlag": 0, "MIPGap": 0.0, "Threads": 1, "FeasibilityTol": 1e-7}
    try:
        return gurobipy.Env(params=quiet_and_exact)
    except gurobipy.GurobiError as error:
        raise TempreError(
            f"Gurobi has no usable licence ({error}). Renew it, upgrade gurobipy, or use "
            "--decoder highs, which finds the same optimum."
        ) from error
