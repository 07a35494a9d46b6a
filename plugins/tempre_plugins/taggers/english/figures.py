"""Which of the figures in 03/08/2021 is the day."""

import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import Any

import tempre
from tempre_plugins.taggers.english.matching import Expression
from tempre_plugins.taggers.english.moments import SOME_YEAR

log = logging.getLogger(__name__)

_DAY_AND_MONTH = re.compile(r"\d\d?\w?\w?\s[A-Z][a-z]{2}|[A-Z][a-z]{2,8}\.?\s\d")
_AMERICAN_ZONE = re.compile(r"(?i:\d|\bhours|\b[ap]\.?m\.?)\s[\[(]?[ECMP][SD]T\b")
# The dates of one thread or log lie within this many days of another.
NEAR = 14


class Figures:
    """One date that can be read only one way shows how to read the document's others."""

    def __init__(
        self, document: tempre.Document, found: Sequence[Expression], day_first: bool | None
    ) -> None:
        self.document, self.found = document, found
        pairs = [_two(time.slots) for time in found if "first" in time.slots]
        shown = {pair[0] > 12 for pair in pairs if _is_date(pair) and max(pair) > 12}
        self.day_first = shown.pop() if len(shown) == 1 else day_first
        in_words = {
            document.text[time.start].isdigit()
            for time in found
            if {"day", "month"} <= time.slots.keys()
            and _DAY_AND_MONTH.match(document.text, time.start)
        }
        self.in_words = in_words.pop() if len(in_words) == 1 else None

    def settle(self, expression: Expression, likelier: tuple[bool, str] | None = None) -> None:
        """Turns the slots `first` and `other` into `day` and `month`, where that can be done.

        `likelier` is whether the day comes first by other signs, which the notice names.
        """
        slots, day_first = expression.slots, self.day_first
        first, other = _two(slots)
        if not _is_date((first, other)):
            slots["no_date"] = True
            return
        if max(first, other) > 12 or first == other:
            day_first = first > 12
        elif day_first is None and slots.get("mark") == ".":
            day_first = True
        if day_first is None:
            day_first, reason = likelier or (self.in_words, "like the dates in words")
            self._note_both_readings(expression, day_first, reason)
        if day_first is not None:
            del slots["first"], slots["other"]
            slots["day"], slots["month"] = (first, other) if day_first else (other, first)

    def likelier(self, expression: Expression) -> tuple[bool, str] | None:
        """Whether the day comes first, by the document's other days or its time zones, and why."""
        slots, near = expression.slots, []
        if (by_weekday := self._by_weekday(slots)) is not None:
            return by_weekday, "which has that weekday"
        # A mail's header has its date in words, whatever the habits of those whom it quotes.
        if self.in_words is not None and "hour" not in slots:
            return None
        year = slots.get("year", 0)
        for month, day in (_two(slots), _two(slots)[::-1]):
            years = (year,) if year >= 100 else (1900 + year, 2000 + year)
            days = filter(None, (_ordinal(year, month, day) for year in years))
            near.append(any(self._days.intersection(range(n - NEAR, n + NEAR + 1)) for n in days))
        if near[0] != near[1]:
            return near[1], "which is near the document's other dates"
        return (False, "as the time zone is American") if self._american else None

    def _by_weekday(self, slots: dict[str, Any]) -> bool | None:
        year = slots.get("year", (self.document.date or "")[:4])
        if "weekday" not in slots or not str(year).isdigit():
            return None
        year = int(year) + 2000 * (int(year) < 100)
        days = (_ordinal(year, *pair) for pair in (_two(slots), _two(slots)[::-1]))
        fits = [day is not None and day % 7 == slots["weekday"] % 7 for day in days]
        return fits[1] if fits[0] != fits[1] else None

    @cached_property
    def _days(self) -> set[int | None]:
        whole = [time.slots for time in self.found if {"year", "month", "day"} <= time.slots.keys()]
        days = {_ordinal(slots["year"], slots["month"], slots["day"]) for slots in whole}
        with suppress(ValueError):
            days.add(date.fromisoformat((self.document.date or "")[:10]).toordinal())
        return days

    @cached_property
    def _american(self) -> bool:
        return bool(_AMERICAN_ZONE.search(self.document.text))

    def _note_both_readings(
        self, expression: Expression, day_first: bool | None, reason: str
    ) -> None:
        figures = _two(expression.slots)
        readings = [f"{date(SOME_YEAR, m, d):%B} {d}" for m, d in (figures, figures[::-1])]
        outcome = "so it has no day"
        if day_first is not None:
            outcome = f"and is taken as {readings[day_first]}, {reason}"
        log.warning(
            "%s: %s may be %s or %s, %s. Choose with --set tagger.day_first=true or false.",
            self.document.id,
            self.document.text[expression.start : expression.end],
            *readings,
            outcome,
        )


def _two(slots: dict[str, Any]) -> tuple[int, int]:
    return slots["first"], slots["other"]


def _ordinal(year: int, month: int, day: int) -> int | None:
    with suppress(ValueError):
        return date(year, month, day).toordinal()
    return None


def _is_date(pair: tuple[int, int]) -> bool:
    return 1 <= min(pair) <= 12 and max(pair) <= 31
