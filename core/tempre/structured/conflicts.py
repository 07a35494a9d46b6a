"""Narrowing an infeasible set of pins to the few that conflict."""

from collections.abc import Mapping

from tempre.structured.decoder import Decoder
from tempre.structured.problem import Problem, Status


def conflicting_pins(problem: Problem, pins: Mapping[int, int], decoder: Decoder) -> list[int]:
    """Variables whose pins cannot all hold; none if the problem is infeasible without pins.

    Halving (QuickXplain) needs about log(pins) decodes for each pin in the conflict.
    """

    def conflict(variables: list[int]) -> bool:
        pinned = problem.pinned({variable: pins[variable] for variable in variables})
        return decoder.decode(pinned).status == Status.INFEASIBLE

    def narrow(kept: list[int], suspects: list[int], kept_grew: bool) -> list[int]:
        if kept_grew and conflict(kept):
            return []
        if len(suspects) == 1:
            return suspects
        first, second = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
        from_second = narrow(kept + first, second, True)
        return narrow(kept + from_second, first, bool(from_second)) + from_second

    return sorted(narrow([], list(pins), True))
