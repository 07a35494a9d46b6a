"""The local baseline."""

import tempre


class Argmax(tempre.Decoder):
    """Each pair's best label, whatever the constraints say."""

    enforces_constraints = False

    def decode(self, problem: tempre.Problem) -> tempre.Solution:
        labels = problem.argmax()
        status = tempre.Status.UNKNOWN if problem.violations(labels) else tempre.Status.OPTIMAL
        return problem.solution(labels, status)
