"""Decoding without a solver."""

import tempre


class GreedyClosure(tempre.Decoder):
    """Fixes the surest pair first and propagates what follows. Consistent, but not optimal."""

    def decode(self, problem: tempre.Problem) -> tempre.Solution:
        return tempre.decode_greedily(problem, self.options.time_limit)
