"""The Decoder interface."""

import copy
from abc import abstractmethod
from collections import Counter
from functools import cached_property
from typing import ClassVar

from pydantic import PositiveFloat

from tempre.plugins import base
from tempre.structured.problem import Problem, Solution


class Decoder(base.Plugin):
    """Finds a good labelling that satisfies a problem's constraints."""

    class Options(base.Options):
        time_limit: PositiveFloat = 60.0
        """Seconds for one problem, which is one document."""

    enforces_constraints: ClassVar[bool] = True
    """False for a baseline whose labels are wanted even where they break constraints."""

    takes_any_constraint: ClassVar[bool] = False
    """Whether it copes with more than tables. Otherwise `predict` uses the default decoder."""

    @abstractmethod
    def decode(self, problem: Problem) -> Solution:
        """Label the problem. The status must claim no more than is known."""

    @cached_property
    def counts(self) -> Counter[str]:
        """Tallies of anything that a run should record, such as fallbacks to another solver."""
        return Counter()


def limited(decoder: Decoder, seconds: float) -> Decoder:
    """A copy that takes at most this long, and adds to the same counts."""
    hurried = copy.copy(decoder)
    hurried.counts = decoder.counts
    limit = min(max(seconds, 1e-3), getattr(decoder.options, "time_limit", seconds))
    hurried.options = decoder.options.model_copy(update={"time_limit": limit})
    return hurried
