"""Calling a solver so that neither a deadline nor Ctrl-C has to wait for it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeAlias

from numpy.typing import ArrayLike

from tempre.structured.problem import Status
from tempre.structured.program import Program

Answer: TypeAlias = tuple[Status, ArrayLike | None]
Solve: TypeAlias = Callable[[Program, float], Answer]

# A thread costs more than most small programs do, so those get a short try without one.
SMALL_TERMS, SHORT_TRY = 20_000, 0.4
PATIENCE = 0.15


def solved(solve: Solve, program: Program, deadline: float) -> Answer:
    answer: Answer = Status.UNKNOWN, None
    if program.matrix.nnz <= SMALL_TERMS:
        seconds = deadline - time.monotonic()
        answer = solve(program, min(max(seconds, 1e-3), SHORT_TRY))
        if answer[0] in (Status.OPTIMAL, Status.INFEASIBLE) or seconds <= SHORT_TRY:
            return answer
    if (seconds := deadline - time.monotonic()) <= 0:
        return answer
    outcome: Future[Answer] = Future()

    def work() -> None:
        try:
            outcome.set_result(solve(program, seconds))
        except BaseException as error:
            outcome.set_exception(error)

    # No daemon, since a solver that outlives the interpreter crashes it.
    threading.Thread(target=work, name="tempre-solver").start()
    try:
        while not outcome.done() and time.monotonic() < deadline + PATIENCE:
            wait([outcome], PATIENCE / 3)
    finally:
        if not outcome.done():
            for stop in program.stoppers:
                stop()
            wait([outcome], PATIENCE)
    return outcome.result() if outcome.done() else answer
