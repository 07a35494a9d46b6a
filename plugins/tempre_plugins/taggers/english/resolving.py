"""Giving each expression its value, from the document's date and the times around it."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

import tempre
from tempre_plugins.taggers.english import placing
from tempre_plugins.taggers.english.centuries import Centuries
from tempre_plugins.taggers.english.figures import Figures
from tempre_plugins.taggers.english.matching import Expression
from tempre_plugins.taggers.english.moments import SOME_DAY, YEARLESS, Moment
from tempre_plugins.taggers.english.periods import duration_value, set_value
from tempre_plugins.taggers.english.placing import OF_YEAR, Slots, in_year
from tempre_plugins.taggers.english.rulebook import Rulebook
from tempre_plugins.taggers.english.tense import century_way, tense_at

# For this many characters, a date with a year sets the scene, although the document has a date.
SCENE, SHORT_SCENE = 600, 120
DAYS_RECALLED, CLOSE = 12, timedelta(days=14)


class Resolver:
    """Reads one document from start to end. `last` is the time that was last named."""

    def __init__(self, document: tempre.Document, rules: Rulebook, day_first: bool | None) -> None:
        self.document, self.rules, self.day_first = document, rules, day_first
        self.start_on(document.date)

    def start_on(self, date: str | None) -> None:
        """A part that was written on another day owes nothing to the times before it."""
        self.date, self.today = date, _document_moment(date)
        self.last: Moment | None = None
        self.last_day: Moment | None = None
        self.scene: Moment | None = None
        self.scene_at = 0
        self.days: deque[Moment] = deque(maxlen=DAYS_RECALLED)

    def resolved(self, found: Sequence[Expression]) -> Iterator[tuple[int, int, str, str | None]]:
        figures = Figures(self.document, found, self.day_first)
        centuries = Centuries(self.document.text, found)
        for expression in found:
            if not self.document.date_at(expression.start):
                centuries.settle(expression.slots)
            if "first" in expression.slots:
                figures.settle(expression)
        if not self.today:
            # A year that is first given further on holds for the dates before it.
            stated = (time for time in found if {"year", "month"} <= time.slots.keys())
            with suppress(ValueError, StopIteration):
                self.scene = self._moment(next(stated))
        for expression in found:
            if (date := self.document.date_at(expression.start)) != self.date:
                self.start_on(date)
            slots, value = expression.slots, None
            kind = slots.get("type") or ("TIME" if slots.keys() & {"hour", "part"} else "DATE")
            if "value" in slots:
                value = slots["value"]
            elif kind == "SET" or "every" in slots:
                kind, value = "SET", set_value(slots)
            elif kind == "DURATION":
                value = duration_value(slots)
            elif slots.keys() & {"end_year", "borrows", "no_date"}:
                continue
            else:
                # A day that the calendar lacks, such as 29 February 2023, has no value.
                with suppress(ValueError, OverflowError):
                    value = self._value(expression)
                kind = "TIME" if value and "T" in value else kind
            yield expression.start, expression.end, kind, value

    def _value(self, expression: Expression) -> str | None:
        slots = expression.slots
        if "uncounted" in slots:
            return None
        if "first" in slots:
            year = self._stated_years(expression)
            return f"{year.value()}-XX-XX" if year and "shift" not in slots else None
        if "unit" in slots and slots.get("count", 1) is None:
            return "PAST_REF" if slots.get("step") == -1 else None
        if not (moment := self._moment(expression)):
            named = "weekday" in slots and "shift" not in slots
            return f"XXXX-WXX-{slots['weekday']}" if named else None
        if "shift" in slots:
            moment = placing.shifted(moment, *slots["shift"])
            if moment.unknown and not moment.reaches("month"):
                return None
        if moment.unknown != "day" and (self.today or "step" not in slots):
            self.scene, self.scene_at = moment, expression.end
        if moment.reaches("day"):
            self.last_day = moment
            self.days.append(moment)
        if not slots.get("keeps_grain") and (moment.grain, slots.get("unit")) != (
            "quarter",
            "year",
        ):
            self.last = moment
        return moment.value()

    def _moment(self, expression: Expression) -> Moment | None:
        slots = expression.slots
        moment = self._date(expression)
        if not slots.keys() & {"hour", "part"}:
            return replace(moment, grain=slots["grain"]) if moment and "grain" in slots else moment
        alone = not expression.levels() - {"hour", "part"}
        if alone:
            moment = self.last_day or self.today or SOME_DAY
        if not moment or not moment.reaches("day"):
            return None
        timed = placing.at_time(moment, slots)
        if alone and moment.reaches("part") and timed.reaches("hour"):
            return placing.past_midnight(timed, moment, expression.ends_range)
        return timed

    def _date(self, expression: Expression) -> Moment | None:
        slots = expression.slots
        base = self._stated_years(expression)
        if base and base.grain != "year":
            return base
        if not base and "unit" in slots and not (base := self._counted(slots)):
            return None
        if slots.keys() & OF_YEAR:
            return in_year(base, slots) if base else self._yearly(expression)
        if "day" in slots:
            return self._monthly(expression, base)
        if "weekday" in slots or "weekend" in slots:
            return self._weekly(expression, base)
        return base

    def _stated_years(self, expression: Expression) -> Moment | None:
        way = century_way(self.document.text, expression, self.rules)
        return placing.stated_years(expression.slots, self.today.year if self.today else None, way)

    def _counted(self, slots: Slots) -> Moment | None:
        """ "Last week" and "two days later"."""
        unit, count = slots["unit"], slots.get("count", 1)
        unit, count = ("week", count and 2 * count) if unit == "fortnight" else (unit, count)
        origin = self.today if "step" in slots else self.last or self.today
        if origin and not origin.reaches(unit) and "step" not in slots:
            origin = self.last_day or origin
        if not origin or count is None:
            return None
        if (
            unit == "year"
            and slots.get("count") == 1
            and self.last
            and self.last.grain == "quarter"
        ):
            # Accounts compare a quarter with the same one "a year ago".
            return self.last.stepped(slots.get("step", slots.get("onward", 0)), unit)
        moved = origin.stepped(count * slots.get("step", slots.get("onward", 0)), unit)
        if slots.get("keeps_grain"):
            return replace(moved, grain="quarter" if origin.reaches("quarter") else origin.grain)
        if unit in ("hour", "minute", "second"):
            return moved if origin.reaches("hour") else origin
        # Counted weeks lead from a day to a day, and "next week" to a whole week.
        grain = "day" if unit == "week" and "count" in slots and origin.reaches("day") else unit
        grain = "year" if unit in ("decade", "century") and "count" in slots else grain
        if (
            origin.unknown == "day"
            and "step" not in slots
            and moved.when.date() != origin.when.date()
        ):
            return None
        return replace(moved, grain=grain) if origin.reaches(grain) else None

    def _reference(self, expression: Expression, grain: str) -> tuple[Moment | None, str]:
        """What a partial date is counted from, and which way to look."""
        slots, last = expression.slots, self.last
        if last and last.unknown != "day" and expression.ends_range and last.reaches(grain):
            return last, "future"
        if "onward" in slots and last:
            return last, ("past", "story", "future")[slots["onward"] + 1]
        if slots.get("step"):
            return self.today, "past" if slots["step"] < 0 else "future"
        text = self.document.text
        tense = slots.get("tense") or tense_at(text, expression.start, expression.end, self.rules)
        scene = self.scene if self.scene and "step" not in slots else None
        if scene and (scene.lead or not self.today):
            return scene, "story"
        # News names a weekday or a month by its own date, even just after recalling an old one.
        reach = SCENE if "day" in slots else SHORT_SCENE
        if (
            scene
            and self.today
            and scene.reaches("month")
            and expression.start < self.scene_at + reach
        ):
            days = (self.today.when - scene.when).days
            if days > (20 if grain == "month" else 200) and tense not in ("future", "due"):
                return scene, "story" if days > 200 else "recent story"
        return self.today, tense

    def _yearly(self, expression: Expression) -> Moment | None:
        slots = expression.slots
        reference, way = self._reference(expression, "month")
        if not reference or reference.unknown:
            return in_year(YEARLESS, slots) if "step" not in slots else None
        if not reference.reaches("half") or slots.get("step", slots.get("onward")) == 0:
            winter = slots.get("season") == "WI" and reference.when.month < 4
            return in_year(reference.stepped(-winter, "year"), slots)
        if way == "recent story":
            reference, way = self.today or reference, "past"
        year = placing.nearest_year(slots, reference, way)
        if way == "story" and "day" in slots and abs(year.when - reference.when) > 3 * CLOSE:
            # After a look back, a story returns to the days that it was telling of.
            told = (
                option
                for day in reversed(self.days)
                for option in placing.every_year(slots, day, day)
                if option.when.year == day.when.year and abs(option.when - day.when) <= CLOSE
            )
            year = next(told, year)
        return in_year(year, slots)

    def _monthly(self, expression: Expression, base: Moment | None) -> Moment | None:
        """ "On the 14th"."""
        base = base or self.last_day or self.today
        if not base or not base.reaches("month") or base.unknown == "day":
            return None
        way = self._reference(expression, "day")[1] if base is self.today else ""
        return placing.on_day_of_month(base, expression.slots["day"], way)

    def _weekly(self, expression: Expression, base: Moment | None) -> Moment | None:
        slots = expression.slots
        reference, way = (base, "") if base else self._reference(expression, "day")
        if way.endswith("story") and self.last_day:
            reference = self.last_day
        if (
            not reference
            or reference.unknown
            or not reference.reaches("day" if not base else "week")
        ):
            return None
        if base and base.grain == "day":
            return replace(base, grain="weekend" if "weekend" in slots else "day")
        return placing.on_weekday(reference, slots, None if base or slots.get("step") == 0 else way)


def _document_moment(date: str | None) -> Moment | None:
    if not (found := re.match(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?(?:T|$)", date or "")):
        return None
    with suppress(ValueError):
        when = datetime(int(found[1]), int(found[2] or 7), int(found[3] or 15))
        return Moment(when, "day" if found[3] else "month" if found[2] else "year")
    return None
