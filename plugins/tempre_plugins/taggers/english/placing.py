"""Where an expression's slots put it, given the moment that it is counted from.

A `way` is where to look from there: a tense, `story`, `entry` from the head of one, `once due` for
what "was expected", or nothing.
"""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, TypeAlias

from dateutil.easter import easter
from dateutil.relativedelta import TH, relativedelta

from tempre_plugins.taggers.english.moments import PARTS, SEASONS, Moment, coarser, landing
from tempre_plugins.taggers.english.periods import zone_of

Slots: TypeAlias = Mapping[str, Any]

OF_YEAR = ("month", "quarter", "half", "season", "week", "holiday")
# Days from the reference, around which a date without a year is sought.
LEANING = {"past": -182.4, "future": 170, "due": 120, "present": 20, "": -45, "story": 30}
# A date that only looks like the head of an entry may as well open a story.
LEANING |= {"entry": -100, "once due": -45}
# Whatever the tense, a day that is just past is hardly next year's, nor one just ahead last year's.
DAY_LEANING = LEANING | {"future": 150, "past": -168}
# The earliest day, from the reference, on which a weekday is sought.
_FIRST_WEEKDAY = {"future": 0, "due": 0, "present": -1, "story": -2, "recent story": -2}
_FIRST_WEEKDAY |= {"once due": -3}
# How far after its reference "the 14th" may lie, before it is that of the month before.
_MOST_DAYS_AHEAD = {"past": 0, "entry": 7}
# How many years ahead a year of two digits may lie, and how late where no year is known.
_YEARS_AHEAD = {"life": 0, "future": 50, "due": 50}
_LATEST_YEAR = {"life": 2029, "future": 2049, "due": 2049}


def stated_years(slots: Slots, this_year: int | None, way: str) -> Moment | None:
    """The year, decade or century that the slots state. The way `life` is a birth's or death's."""
    bc = "b" in slots.get("era", "")
    if "decade" in slots:
        year = slots["decade"]
        if year < 100 and "era" not in slots:
            # The 20s are still the 1920s, but the 00s are not the 1900s.
            latest = min((this_year or 2000) + 10, 2009 if (this_year or 2000) >= 2000 else 1999)
            year = latest - (latest - year) % 100
        return Moment.of_year(year + 5 * bc, "decade", bc)
    if "century" in slots:
        return Moment.of_year(100 * slots["century"] - 50, "century", bc)
    if (year := slots.get("early_year", slots.get("year"))) is None:
        return None
    if year < 100 and not slots.keys() & {"early_year", "era"}:
        latest = _LATEST_YEAR.get(way, 2035)
        latest = this_year + _YEARS_AHEAD.get(way, 10) if this_year else latest
        year = latest - (latest - year) % 100
    return Moment.of_year(year, bc=bc)


def in_year(base: Moment, slots: Slots) -> Moment:
    """The month, day, season or the like that the slots name, in the year of `base`."""
    year, grain = base.when.year, "day"
    if holiday := slots.get("holiday"):
        if holiday[0].isdigit():
            when = datetime.fromisoformat(f"{year:04}-{holiday}")
        elif base.unknown:
            raise ValueError("The day moves with the year.")
        elif holiday == "thanksgiving":
            when = datetime(year, 11, 1) + relativedelta(weekday=TH(4))
        else:
            when = datetime.fromordinal(easter(year).toordinal() + int(holiday[6:] or 0))
    elif "week" in slots:
        when, grain = datetime.fromisocalendar(year, slots["week"], 4), "week"
    elif "day" in slots and "month" in slots:
        when = datetime(year, slots["month"], slots["day"])
    else:
        grain = next(slot for slot in OF_YEAR if slot in slots)
        named = slots[grain]
        months = {"quarter": 3, "half": 6}.get(grain, 1)
        month = SEASONS[named] if grain == "season" else named * months - (months > 1)
        when = datetime(year, month, 15)
    return Moment(when, grain, "year" if base.unknown else "", lead=base.lead)


def every_year(slots: Slots, first: Moment, last: Moment) -> list[Moment]:
    """In each year from `first` to `last`. 29 February is the 28th, so that no year lacks it."""
    probe = {**slots, "day": 28} if (slots.get("month"), slots.get("day")) == (2, 29) else slots
    years = range(max(first.when.year - 1, 1), min(last.when.year + 2, 9999))
    return [in_year(replace(first, when=datetime(year, 7, 1)), probe) for year in years]


def nearest_year(slots: Slots, reference: Moment, way: str, latest: Moment | None = None) -> Moment:
    """The year in which to place a date that has none. It is not after `latest`, if it can be."""
    options = every_year(slots, reference, reference)
    here = replace(reference, grain=options[0].grain).value()
    if slots.get("step") or slots.get("onward"):
        options = [option for option in options if option.value() != here]
    elif same := [option for option in options if option.value() == here]:
        options = same
    if "weekday" in slots and "day" in slots:
        options = [o for o in options if o.when.isoweekday() == slots["weekday"]] or options
    if latest:
        options = [option for option in options if option.edges()[0] <= latest.when] or options
    days = (DAY_LEANING if "day" in slots else LEANING)[way]
    return min(options, key=lambda option: abs(option.when - reference.when - timedelta(days)))


def on_day_of_month(reference: Moment, day: int, way: str) -> Moment:
    ahead = day - reference.when.day
    back = ahead > _MOST_DAYS_AHEAD.get(way, 31)
    months = (way in ("future", "due") and ahead < 0) - back
    when = reference.stepped(months, "month").when.replace(day=day)
    return replace(reference, when=when, grain="day")


def on_weekday(reference: Moment, slots: Slots, way: str | None) -> Moment:
    """A weekday or the weekend. Without a way, it is that of the reference's own week."""
    weekday = slots.get("weekday", 7 if reference.when.isoweekday() == 7 else 6)
    ahead = weekday - reference.when.isoweekday()
    if way is not None:
        earliest = _FIRST_WEEKDAY.get(way, -6) + (slots.get("step") or slots.get("onward") or 0)
        ahead = (ahead - earliest) % 7 + earliest
    grain = "weekend" if "weekend" in slots else "day"
    return replace(reference.stepped(ahead, "day"), grain=grain)


def shifted(moment: Moment, count: float, unit: str) -> Moment:
    """No finer than the unit, but that counted weeks lead to a day, and hours to a minute."""
    grain = landing(unit)
    return replace(moment.stepped(count, unit), grain=coarser(grain, moment.grain))


def at_time(day: Moment, slots: Slots) -> Moment:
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
    return replace(day, when=midnight + since, grain=grain, zone=zone_of(slots))


def past_midnight(timed: Moment, earlier: Moment, ends_range: bool = False) -> Moment:
    """A story that passes midnight gives no new date."""
    hours = (timed.when - earlier.when) / timedelta(hours=1)
    return timed.stepped((hours < (0 if ends_range else -14)) - (hours > 19), "day")
