from scipy.optimize import Bounds, LinearConstraint, milp

from tempre import ExactDecoder, Status


class Milp(ExactDecoder):
    """Exact decoding on scipy.optimize.milp."""

    def solve(self, program, seconds):
        result = milp(
            program.costs,
            integrality=1,
            bounds=Bounds(0, 1),
            constraints=LinearConstraint(program.matrix, ub=program.upper),
            options={"time_limit": seconds, "mip_rel_gap": 0},
        )
        if result.status == 2:
            return Status.INFEASIBLE, None
        if result.x is None:
            return Status.UNKNOWN, None
        return Status.OPTIMAL if result.status == 0 else Status.FEASIBLE, result.x
