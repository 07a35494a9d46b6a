"""Decoders are held to brute force, and to statuses that claim no more than is true."""

from dataclasses import replace

import numpy as np

from tempre.errors import TempreError
from tempre.structured.exact import ExactDecoder
from tempre.structured.problem import Problem, Solution, Status
from tempre.testing.problems import Case, cases, hard_program
from tempre.testing.suite import Suite, require

# As a share of the largest score.
TOLERANCE = 1e-6


class DecoderSuite(Suite):
    def check_takes_the_best_without_constraints(self) -> None:
        for case in cases("free"):
            problem = case.problem()
            labels = _judged(self.plugin.decode(problem), case).labels
            require((labels == problem.argmax()).all(), "It missed the best allowed labels.")

    def check_takes_an_empty_problem(self) -> None:
        solution = self.plugin.decode(Problem(np.zeros((0, 3))))
        fine = not len(solution.labels) and Status(solution.status).consistent
        require(fine, f"It must give no labels and a consistent status, not {solution}.")

    def check_matches_brute_force_on_tables(self) -> str | None:
        return self._against_brute_force("tables")

    def check_matches_brute_force_on_linear_rows(self) -> str | None:
        return self._unless_refused("rows")

    def check_matches_brute_force_on_lazy_rows(self) -> str | None:
        return self._unless_refused("lazy")

    def check_is_honest_about_infeasible_problems(self) -> None:
        for case in cases("tight"):
            status = _judged(self.plugin.decode(case.problem()), case).status
            proven = status != Status.UNKNOWN or not isinstance(self.plugin, ExactDecoder)
            require(proven, "An exact decoder must prove that a tiny problem is infeasible.")

    def check_is_honest_when_time_runs_out(self) -> None:
        hurried = type(self.plugin)(**{**dict(self.plugin.options), "time_limit": 1e-9})
        for case in cases("tables"):
            _judged(hurried.decode(case.problem()), case)
        if isinstance(self.plugin, ExactDecoder):
            program = hard_program()
            status, values = self.plugin.solve(program, 0.05)
            require(status != Status.INFEASIBLE, "Out of time, solve calls a program infeasible.")
            if Status(status).consistent:
                x = np.asarray(values, dtype=float) > 0.5
                holds = x.shape == program.costs.shape and program.holds(x)
                require(holds, f"Out of time, solve claims {status} for x that breaks a row.")
                best = status != Status.OPTIMAL or not program.costs[x].any()
                require(best, "Out of time, solve claims optimal for what is only feasible.")

    def check_breaks_ties_the_same_way_twice(self) -> None:
        for case in cases("tables"):
            tied = replace(case, scores=np.sign(case.scores))
            first, second = (self.plugin.decode(tied.problem()).labels for _ in range(2))
            require(np.array_equal(first, second), f"It gave {first} and then {second}.")

    def check_leaves_the_problem_as_it_is(self) -> None:
        for case in cases("tables"):
            self.plugin.decode(problem := case.problem())
            same = (problem.scores == case.scores) & (problem.allowed == case.allowed)
            require(same.all(), "It changed the problem's scores or mask. Work on a copy.")

    def _unless_refused(self, family: str) -> str | None:
        try:
            return self._against_brute_force(family)
        except TempreError:
            if isinstance(self.plugin, ExactDecoder):
                raise
            return "it refuses these constraints, as a heuristic may"

    def _against_brute_force(self, family: str) -> str | None:
        statuses = [(_judged(self.plugin.decode(c.problem()), c).status, c) for c in cases(family)]
        feasible = [status for status, case in statuses if case.consistent.any()]
        if isinstance(self.plugin, ExactDecoder):
            missed = len(feasible) - feasible.count(Status.OPTIMAL)
            require(not missed, f"It left {missed} of {len(feasible)} tiny problems unproven.")
            return None
        if not self.plugin.enforces_constraints:
            return "statuses only, since it does not enforce constraints"
        missed = feasible.count(Status.UNKNOWN)
        require(
            missed <= len(feasible) / 2,
            f"It found no consistent labels for {missed} of {len(feasible)} tiny problems. If "
            "that is intended, set enforces_constraints = False.",
        )
        return None


def _judged(solution: Solution, case: Case) -> Solution:
    """The solution, once all that it claims is known to be true."""
    require(isinstance(solution, Solution), "decode must return problem.solution(labels, status).")
    labels, status = np.asarray(solution.labels), Status(solution.status)
    count, width = case.scores.shape
    valid = labels.shape == (count,) and labels.dtype.kind in "iu"
    require(
        valid and ((labels >= 0) & (labels < width)).all(),
        f"The labels must be {count} integers below {width}, not {labels}.",
    )
    total, best = case.scores[np.arange(count), labels].sum(), case.optimum()
    slack = TOLERANCE * np.abs(case.scores).max()
    require(
        abs(solution.objective - total) <= slack,
        f"It reports the objective {solution.objective:g}, but its labels score {total:g}.",
    )
    if status.consistent:
        require(case.consistent[tuple(labels)], f"It claims {status}, but breaks a constraint.")
    if best is not None:
        require(
            solution.bound is None or solution.bound >= best - slack,
            f"It claims that nothing scores over {solution.bound}, but brute force finds {best:g}.",
        )
        require(status is not Status.INFEASIBLE, "It claims infeasible, but there is a solution.")
        require(
            status is not Status.OPTIMAL or total >= best - slack,
            f"It claims optimal at {total:g}, but brute force finds {best:g}.",
        )
    return solution
