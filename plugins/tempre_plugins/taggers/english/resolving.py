"""Giving each expression its value, from the document's date and the times around it."""

import logging
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from dateutil.easter import easter
from dateutil.relativedelta import TH, relativedelta

import tempre
from tempre_plugins.taggers.english.matching import Expression
from tempre_plugins.taggers.english.moments import PARTS, SEASONS, SOME_YEAR, Moment
from tempre_plugins.taggers.english.periods import duration_value, set_value, zone_of
from tempre_plugins.taggers.english.rulebook import Rulebook
from tempre_plugins.taggers.english.tense import tense_at

log = logging.getLogger(__name__)

Slots = Mapping[str, Any]

# For this many characters, a date with a year sets the scene, although the document has a date.
SCENE, SHORT_SCENE = 600, 120
# Days from the reference, around which a date without a year is sought, by tense.
LEANING = {"past": -182.4, "future": 170, "present": 20, "": -45, "story": 30}
DAYS_RECALLED, CLOSE = 12, timedelta(days=14)
_DAY_AND_MONTH = re.compile(r"\d\d?\w?\w?\s[A-Z][a-z]{2}|[A-Z][a-z]{2,8}\.?\s\d")
_OF_YEAR = ("month", "quarter", "half", "season", "week", "holiday")
_UNKNOWN_DAY = Moment(datetime(SOME_YEAR, 6, 15), "day", "day")


class Resolver:
    """Reads one document from start to end. `last` is the time that was last named."""

    def __init__(self, document: tempre.Document, rules: Rulebook, day_first: bool | None) -> None:
        self.document, self.rules, self.day_first = document, rules, day_first
        self.today = _document_moment(document.date)
        self.last: Moment | None = None
        self.last_day: Moment | None = None
        self.scene: Moment | None = None
        self.scene_at = 0
        self.days: deque[datetime] = deque(maxlen=DAYS_RECALLED)

    def resolved(self, found: Sequence[Expression]) -> Iterator[tuple[int, int, str, str | None]]:
        self._settle_figures(found)
        if not self.today:
            # A year that is first given further on holds for the dates before it.
            stated = (own for own in found if {"year", "month"} <= own.slots.keys())
            with suppress(ValueError, StopIteration):
                self.scene = self._moment(next(stated))
        for each in found:
            slots, value = each.slots, None
            kind = slots.get("type") or ("TIME" if slots.keys() & {"hour", "part"} else "DATE")
            if "value" in slots:
                value = slots["value"]
            elif kind == "SET" or "every" in slots:
                kind, value = "SET", set_value(slots)
            elif kind == "DURATION":
                value = duration_value(slots)
            elif "b" in slots.get("era", ""):
                year = slots.get("early_year")
                value = f"BC{year:04}" if year else f"BC{slots.get('century', 1) - 1:02}"
            elif slots.keys() & {"end_year", "borrows", "no_date"}:
                continue
            else:
                # A day that the calendar lacks, such as 29 February 2023, has no value.
                with suppress(ValueError, OverflowError):
                    value = self._value(each)
                kind = "TIME" if value and "T" in value else kind
            yield each.start, each.end, kind, value

    def _value(self, expression: Expression) -> str | None:
        slots = expression.slots
        if "first" in slots:
            return f"{self._full_year(slots['year'])}-XX-XX" if "year" in slots else None
        if "unit" in slots and slots.get("count", 1) is None:
            return "PAST_REF" if slots.get("step") == -1 else None
        if not (moment := self._moment(expression)):
            return f"XXXX-WXX-{slots['weekday']}" if "weekday" in slots else None
        if moment.unknown != "day" and (self.today or "step" not in slots):
            self.scene, self.scene_at = moment, expression.end
        if moment.reaches("day"):
            self.last_day = moment
            self.days.append(moment.when)
        if not slots.get("keeps_grain") and (moment.grain, slots.get("unit")) != (
            "quarter",
            "year",
        ):
            self.last = moment
        return moment.value()

    def _settle_figures(self, found: Sequence[Expression]) -> None:
        """One date that can be read only one way shows how to read the others."""
        figures = [each for each in found if "first" in each.slots]
        for each in figures:
            low, high = sorted((each.slots["first"], each.slots["other"]))
            if not (1 <= low <= 12 and high <= 31):
                each.slots["no_date"] = True
        figures = [each for each in figures if "no_date" not in each.slots]
        shown = {own.slots["first"] > 12 for own in figures if max(_two(own.slots)) > 12}
        in_words = {
            self.document.text[each.start].isdigit()
            for each in found
            if {"day", "month"} <= each.slots.keys()
            and _DAY_AND_MONTH.match(self.document.text, each.start)
        }
        for each in figures:
            slots, (first, other) = each.slots, _two(each.slots)
            day_first = next(iter(shown)) if len(shown) == 1 else self.day_first
            if max(first, other) > 12 or first == other:
                day_first = first > 12
            elif day_first is None and slots["mark"] == ".":
                day_first = True
            if day_first is None:
                day_first = next(iter(in_words)) if len(in_words) == 1 else None
                self._note_both_readings(each, day_first)
            if day_first is not None:
                del slots["first"], slots["other"]
                slots["day"], slots["month"] = (first, other) if day_first else (other, first)

    def _note_both_readings(self, expression: Expression, day_first: bool | None) -> None:
        figures = _two(expression.slots)
        readings = [f"{datetime(SOME_YEAR, m, d):%B} {d}" for m, d in (figures, figures[::-1])]
        outcome = "so it has no day"
        if day_first is not None:
            outcome = f"and is taken as {readings[day_first]}, like the dates in words"
        log.warning(
            "%s: %s may be %s or %s, %s. Choose with --set tagger.day_first=true or false.",
            self.document.id,
            self.document.text[expression.start : expression.end],
            *readings,
            outcome,
        )

    def _moment(self, expression: Expression) -> Moment | None:
        slots = expression.slots
        moment = self._date(expression)
        if not slots.keys() & {"hour", "part"}:
            return replace(moment, grain=slots["grain"]) if moment and "grain" in slots else moment
        alone = not expression.levels() - {"hour", "part"}
        if alone:
            moment = self.last_day or self.today or _UNKNOWN_DAY
        if not moment or not moment.reaches("day"):
            return None
        timed = _at_time(moment, slots)
        if alone and moment.reaches("part") and timed.reaches("hour"):
            # A story that passes midnight gives no new date.
            hours = (timed.when - moment.when) / timedelta(hours=1)
            turn = (hours < (0 if expression.ends_range else -14)) - (hours > 19)
            timed = timed.stepped(turn, "day")
        return timed

    def _date(self, expression: Expression) -> Moment | None:
        slots = expression.slots
        if "decade" in slots:
            year = slots["decade"] + 1900 * (slots["decade"] < 100)
            return Moment(datetime(year, 1, 1), "decade")
        if "century" in slots:
            return Moment(datetime(100 * slots["century"] - 50, 1, 1), "century")
        base = None
        if "year" in slots or "early_year" in slots:
            year = slots.get("early_year") or self._full_year(slots.get("year", 0))
            base = Moment(datetime(year, 7, 1), "year")
        elif "unit" in slots and not (base := self._counted(slots)):
            return None
        if slots.keys() & _OF_YEAR:
            return (
                _in_year(base.when.year, slots, base.unknown) if base else self._yearly(expression)
            )
        if "day" in slots:
            return self._monthly(expression, base)
        if "weekday" in slots or "weekend" in slots:
            return self._weekly(expression, base)
        return base

    def _full_year(self, year: int) -> int:
        if year >= 100:
            return year
        latest = self.today.when.year + 10 if self.today else 2049
        return latest - (latest - year) % 100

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
        tense = tense_at(self.document.text, expression.start, expression.end, self.rules)
        scene = self.scene if self.scene and "step" not in slots else None
        if scene and not self.today:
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
            if days > (20 if grain == "month" else 200) and tense != "future":
                return scene, "story" if days > 200 else "recent story"
        return self.today, tense

    def _yearly(self, expression: Expression) -> Moment | None:
        slots = expression.slots
        reference, way = self._reference(expression, "month")
        if not reference or reference.unknown:
            return _in_year(SOME_YEAR, slots, "year") if "step" not in slots else None
        if not reference.reaches("half") or slots.get("step", slots.get("onward")) == 0:
            winter = slots.get("season") == "WI" and reference.when.month < 4
            return _in_year(reference.when.year - winter, slots, "")
        if way == "recent story":
            reference, way = self.today or reference, "past"
        years = range(max(reference.when.year - 1, 1), reference.when.year + 2)
        # The month is placed first, so that 29 February is never moved to another year.
        probe = (
            {**slots, "day": min(slots["day"], 28)}
            if slots.get("month") == 2 and "day" in slots
            else slots
        )
        options = [_in_year(year, probe, "") for year in years]
        here = replace(reference, grain=options[0].grain).value()
        if slots.get("step") or slots.get("onward"):
            options = [each for each in options if each.value() != here]
        elif same := [each for each in options if each.value() == here]:
            options = same
        if "weekday" in slots and "day" in slots:
            options = [o for o in options if o.when.isoweekday() == slots["weekday"]] or options
        aim = reference.when + timedelta(days=LEANING[way])
        when = min((each.when for each in options), key=lambda own: abs(own - aim))
        if way == "story" and "day" in slots and abs(when - reference.when) > 3 * CLOSE:
            # After a look back, a story returns to the days that it was telling of.
            told = ((_in_year(day.year, probe, "").when, day) for day in reversed(self.days))
            when = next((own for own, day in told if abs(own - day) <= CLOSE), when)
        return _in_year(when.year, slots, "")

    def _monthly(self, expression: Expression, base: Moment | None) -> Moment | None:
        """ "On the 14th"."""
        base = base or self.last_day or self.today
        if not base or not base.reaches("month") or base.unknown == "day":
            return None
        if base is self.today:
            tense, ahead = (
                self._reference(expression, "day")[1],
                expression.slots["day"] - base.when.day,
            )
            base = base.stepped(
                (tense == "future" and ahead < 0) - (tense == "past" and ahead > 0), "month"
            )
        return replace(base, when=base.when.replace(day=expression.slots["day"]), grain="day")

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
        weekday = slots.get("weekday", 7 if reference.when.isoweekday() == 7 else 6)
        ahead = weekday - reference.when.isoweekday()
        if base and base.grain == "day":
            ahead = 0
        elif not base and slots.get("step") != 0:
            earliest = {"future": 0, "present": -1, "story": -2, "recent story": -2}.get(way, -6)
            earliest += slots.get("step") or slots.get("onward") or 0
            ahead = (ahead - earliest) % 7 + earliest
        return replace(
            reference.stepped(ahead, "day"), grain="weekend" if "weekend" in slots else "day"
        )


def _two(slots: Slots) -> tuple[int, int]:
    return slots["first"], slots["other"]


def _document_moment(date: str | None) -> Moment | None:
    if not (found := re.match(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?(?:T|$)", date or "")):
        return None
    with suppress(ValueError):
        when = datetime(int(found[1]), int(found[2] or 7), int(found[3] or 15))
        return Moment(when, "day" if found[3] else "month" if found[2] else "year")
    return None


def _in_year(year: int, slots: Slots, unknown: Any) -> Moment:
    if holiday := slots.get("holiday"):
        if holiday[0].isdigit():
            when = datetime.fromisoformat(f"{year:04}-{holiday}")
        elif unknown:
            raise ValueError("The day moves with the year.")
        elif holiday == "thanksgiving":
            when = datetime(year, 11, 1) + relativedelta(weekday=TH(4))
        else:
            when = datetime.fromordinal(easter(year).toordinal() + int(holiday[6:] or 0))
        return Moment(when, "day", unknown)
    if "week" in slots:
        return Moment(datetime.fromisocalendar(year, slots["week"], 4), "week", unknown)
    if "day" in slots and "month" in slots:
        return Moment(datetime(year, slots["month"], slots["day"]), "day", unknown)
    grain = next(slot for slot in _OF_YEAR if slot in slots)
    own = slots[grain]
    month = SEASONS[own] if grain == "season" else own * {"quarter": 3, "half": 6}.get(grain, 1)
    return Moment(datetime(year, month - (grain in ("quarter", "half")), 15), grain, unknown)


def _at_time(day: Moment, slots: Slots) -> Moment:
    midnight = day.when.replace(hour=0, minute=0, second=0)
    if "hour" not in slots:
        return replace(day, when=midnight.replace(hour=PARTS[slots["part"]]), grain="part")
    hour, half = slots["hour"], slots.get("meridiem", "")[:1]
    if not half and "part" in slots and hour <= 12:
        half = "a" if slots["part"] == "MO" or (slots["part"] == "NI" and hour % 12 < 5) else "p"
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    if hour > 24:
        raise ValueError("No day has this hour.")
    since = timedelta(hours=hour, minutes=slots.get("minute", 0), seconds=slots.get("second", 0))
    grain = "second" if "second" in slots else "minute"
    return Moment(midnight + since, grain, day.unknown, zone_of(slots))
