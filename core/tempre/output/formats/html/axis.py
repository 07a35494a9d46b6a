"""Where events lie on the page's axis of dates."""

from typing import NamedTuple

import numpy as np

from tempre.output.labelled_text import LabelledText


class Mark(NamedTuple):
    """An event's place, and its range of doubt. Ticks stand at 1, 2, 3 and so on."""

    at: float
    low: float
    high: float
    dated: bool


def date_axis(prediction: LabelledText) -> tuple[list[str], dict[str, Mark]]:
    """The ticks' days, and each placed event's mark. Both are empty if no event has a date.

    Ticks are evenly spaced, since one date decades back would squeeze all others into a point.
    """
    order = list(prediction.ordering.spans)
    days = [prediction.days.get(name, (None, None)) for name in order]
    dated = [n for n, name in enumerate(order) if name in prediction.anchors and all(days[n])]
    if not dated:
        return [], {}
    ticks = sorted({str(days[n][0]) for n in dated}, key=_number)
    scale, edge = [*map(_number, ticks)], len(ticks) + 1

    def place(day: str | None, otherwise: float) -> float:
        if day is None:
            return otherwise
        return float(np.interp(_number(day), scale, range(1, edge), 0.5, edge - 0.5))

    lows, highs = (np.array([place(own[side], side * edge) for own in days]) for side in (0, 1))
    between = np.interp(range(len(order)), [-1, *dated, len(order)], [0, *lows[dated], edge])
    marks = zip(
        np.clip(between, lows, highs).round(2).tolist(),
        lows.round(2).tolist(),
        highs.round(2).tolist(),
        strict=True,
    )
    return ticks, {
        name: Mark(*own, n in dated) for n, (name, own) in enumerate(zip(order, marks, strict=True))
    }


def _number(day: str) -> int:
    return int(np.datetime64(day, "D").astype(np.int64))
