"""Decoding by search."""

from pydantic import PositiveFloat

import tempre


class Search(tempre.Decoder):
    """Searches without a solver. Near the optimum even for bad scores, but seldom proven."""

    class Options(tempre.Decoder.Options):
        effort: PositiveFloat = 1.0
        """A factor on the number of moves. Within the time limit, a rerun gives the same labels."""

    options: Options
    takes_any_constraint = True

    def decode(self, problem: tempre.Problem) -> tempre.Solution:
        return tempre.decode_by_search(problem, self.options.time_limit, self.options.effort)
