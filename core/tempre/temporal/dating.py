"""A document's date, the dates of a graph's nodes, and the days that follow for its events."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from tempre.arrays import Floats, Ints
from tempre.errors import TempreError
from tempre.temporal.periods import Period, day_of, on_one_scale, period_of
from tempre.temporal.schemes import Scheme
from tempre.text.documents import CREATION_TIME, ROLE, Document, Mention, creation_time, with_times

# The first and the last day on which an event can start.
Days: TypeAlias = tuple[str | None, str | None]

_ISO_NAME = re.compile(r"\d{4}(?:-(?:\d\d(?:-\d\d(?:[T ]\d\d\S*)?)?|W\d\d\S*|Q\d))?")


def parse_date(text: object) -> str:
    """A date in any usual spelling, as ISO 8601. No part is ever taken from the clock."""
    from dateutil import parser

    given = str(text).strip()
    if re.fullmatch(r"\d{4}(-\d\d(-\d\d(T\d\d(:\d\d){0,2}(Z|[+-]\d\d:\d\d)?)?)?)?", given):
        period_of(given)
        return given
    readings: set[str] = set()
    with suppress(ValueError, OverflowError):
        # What the text leaves out differs between the two defaults.
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3)):
            for day_first in (False,) if re.match(r"\d{4}", given) else (False, True):
                found = parser.parse(given, default=default, dayfirst=day_first, ignoretz=True)
                readings.add(found.date().isoformat())
    if len(readings) == 1 and re.search(r"\d{4}", given):
        return readings.pop()
    if (
        len(readings) == 2
        and len({reading[:4] for reading in readings}) == 1
        and not re.search("[a-z]", given, re.I)
    ):
        raise TempreError(
            f"The date {given!r} may be {' or '.join(sorted(readings))}. Write one of those."
        )
    raise TempreError(
        f"Cannot read the date {given!r:.60}. Give a day, a month and a full year, like 2021-03-14."
    )


def dated(document: Document, date: str | None) -> Document:
    """The document with this ISO date, unless it has its own."""
    if not date or document.date:
        return document
    others = [time for time in document.times if time is not creation_time(document)]
    taken = {each.id for each in (*document.events, *others)}
    name = next(name for n in range(len(taken) + 1) if (name := f"t{n}") not in taken)
    name = unknown.id if (unknown := creation_time(document)) else name
    attributes = {"type": "TIME" if "T" in date else "DATE", "value": date, ROLE: CREATION_TIME}
    return with_times(document, [Mention(name, 0, 0, attributes), *others])


def node_periods(names: Sequence[str], document: Document | None) -> list[Period | None]:
    """By the document's times, or without a document by the names that are ISO dates."""
    if document:
        return [*map(time_periods(document).get, names)]
    # Where all names are numbers, 1998 is an event's.
    numbered = all(name.isdigit() for name in names)
    dates = (name if _ISO_NAME.fullmatch(name) and not numbered else None for name in names)
    return on_one_scale([(name and period_of(name.replace(" ", "T"))) or None for name in dates])


def time_periods(document: Document) -> dict[str, Period]:
    """By id, the place in the calendar of each of the document's times that has one."""
    periods = on_one_scale([*map(_time_period, document.times)])
    return {time.id: own for time, own in zip(document.times, periods, strict=True) if own}


def _time_period(time: Mention) -> Period | None:
    """Published corpora have a few faulty values, which count as none. Users' are checked first."""
    with suppress(TempreError):
        if time.attributes.get("type", "DATE") in ("DATE", "TIME"):
            return period_of(time.attributes.get("value", ""))
    return None


def start_days(
    sources: Ints, targets: Ints, labels: Ints, scheme: Scheme, periods: Sequence[Period | None]
) -> list[Days]:
    """For each node, the days between which the labelled pairs (P,) have it start."""
    count = len(periods)
    dates = {n: own for n, own in enumerate(periods) if own and own.frame == "calendar"}
    if not dates:
        return [(None, None)] * count
    forced = scheme.entailments()[labels]
    pairs, earlier, later = np.nonzero(forced)
    points = np.column_stack([2 * sources, 2 * sources + 1, 2 * targets, 2 * targets + 1])
    tails, heads = points[pairs, earlier], points[pairs, later]
    strict = forced[pairs, earlier, later] == 2
    # Each point twice: as reached through <= alone, and as reached through some <.
    size = 2 * count
    tails, heads = np.r_[tails, tails + size], np.r_[heads + size * strict, heads + size]
    lows, highs = np.full(2 * size, np.inf), np.full(2 * size, np.inf)
    for node, own in dates.items():
        # Days are those of each time's own clock.
        start, end = own.start + (own.zone or 0), own.end + (own.zone or 0)
        lows[2 * node : 2 * node + 2] = -start, -end
        highs[2 * node : 2 * node + 2] = end - 1
        highs[2 * node + size] = start - 1
    earliest = -_least_reaching(tails, heads, lows).reshape(2, -1).min(axis=0)[::2]
    latest = _least_reaching(heads, tails, np.minimum(highs, np.tile(highs[:size], 2)))[:size:2]
    return [
        (day_of(low) if low > -np.inf else None, day_of(max(low, high)) if high < np.inf else None)
        for low, high in zip(earliest.tolist(), latest.tolist(), strict=True)
    ]


def _least_reaching(tails: Ints, heads: Ints, values: Floats) -> Floats:
    """For each point (N,), the least value among the points with a path to it."""
    known, count = np.flatnonzero(np.isfinite(values)), len(values)
    ranked, ranks = np.unique(values[known], return_inverse=True)
    # From one more point, a step costs its value's rank, and all other steps next to nothing.
    costs = np.r_[np.full(len(tails), 1e-9), ranks + 1.0]
    steps = np.r_[tails, np.full(len(known), count)], np.r_[heads, known]
    found = dijkstra(csr_array((costs, steps), shape=(count + 1,) * 2), indices=count)[:count]
    least: Floats = np.r_[ranked, np.inf][np.minimum(found, len(ranked) + 1).astype(int) - 1]
    return least
