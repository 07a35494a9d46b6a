"""A phrase's value, as a function of the value of its reference."""

from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import permutations

import tempre
from tempre_plugins.taggers.english import placing
from tempre_plugins.taggers.english.counting import Distance, distance_of, sign_of
from tempre_plugins.taggers.english.figures import NEAR
from tempre_plugins.taggers.english.moments import SOME_DAY, YEARLESS, Moment, length
from tempre_plugins.taggers.english.phrases import CALENDAR, DATES, HOURS, YEARS, Phrase
from tempre_plugins.taggers.english.placing import OF_YEAR, Slots
from tempre_plugins.taggers.english.portions import PORTIONS, portion
from tempre_plugins.taggers.english.stretches import Stretch, stretch_of

# A story that goes back this many days, as from the 28th to "the 2nd", has gone on to a new month.
TURN_OF_MONTH = 20


@dataclass(frozen=True)
class Setting:
    """What the text around a phrase says. `tense` and `century_way` are ways, as in `placing`.

    `night_after` is the month and day whose midnight the clock times before it have passed.
    `status` is that of the events in the time, and `written` is whether its reference is a day of
    writing. Only a reading tells those. `drift` is how many days a list's dates have moved on.
    """

    today: Stretch | None
    tense: str
    century_way: str
    night_after: tuple[int, int] | None = None
    looks_back: bool = False
    status: str | None = None
    written: bool | None = None
    drift: int = 0


def meaning_of(phrase: Phrase, setting: Setting) -> tempre.TimeTagger.Meaning:
    def value(reference: str | None) -> str | None:
        try:
            origin = stretch_of(reference)
            if not (found := _stretch(phrase, origin, setting)):
                return None
            if _is_overtaken(found, setting):
                return None
            # The reference's own spelling says more, as in 2024-FA.
            return reference if found is origin else found.value()
        except (ValueError, OverflowError):
            # The calendar lacks the day, as with 29 February 2023.
            return None

    slots = phrase.slots
    fixed = slots.keys() & {*YEARS, "beyond"}
    if phrase.base or len(phrase.ends) > 1 or not _understood(slots) or fixed:
        return tempre.TimeTagger.Meaning(value)
    if distance := _distance(slots):
        return tempre.TimeTagger.Meaning(value, distance.offset, distance.side)
    return tempre.TimeTagger.Meaning(value, side=_side(slots))


def _is_overtaken(found: Stretch, setting: Setting) -> bool:
    """A plan that lies behind the day of writing has taken its year from the wrong date."""
    if setting.status != "plan" or setting.written is not False or not setting.today:
        return False
    return not found.last.unknown and found.edges()[1] < setting.today.edges()[0]


def _side(slots: Slots) -> int:
    vague = {"PAST_REF": -1, "FUTURE_REF": 1}.get(slots.get("value", ""))
    return (
        vague
        or sign_of(slots, by_preposition="count" in slots)
        or int(bool(slots.keys() & {"soon", "at_once"}))
    )


def _understood(slots: Slots) -> bool:
    """A strange word may change a count, as in "three working days", but hardly a named month."""
    if slots.keys() & {"no_date", "every", "number"} or slots.get("type") == "SET":
        return False
    # Three figures beside a strange word may count anything.
    named = slots.keys() & (DATES - {"day"}) and not 100 <= slots.get("year", 0) < 1000
    pointing = slots.keys() & {"sign", "same"} and "unit" not in slots
    return bool("strange" not in slots or named or pointing)


def _distance(slots: Slots) -> Distance | None:
    if "unit" in slots:
        return distance_of(slots)
    if "part" in slots and not slots.keys() & (CALENDAR - HOURS) and sign_of(slots) is not None:
        if "relates" in slots and slots["sign"] == 1 and slots["part"] in ("EV", "NI"):
            # "The night after" a fight may be that of the same day.
            return distance_of({**slots, "unit": "day", "count": 0, "most": 1})
        # "Last night" and "the morning after" count days.
        return distance_of({**slots, "unit": "day"})
    return None


def _stretch(phrase: Phrase, reference: Stretch | None, setting: Setting) -> Stretch | None:
    if not all(_understood(end.slots) for end in phrase.ends):
        return None
    if phrase.base:
        reference = _stretch(phrase.base, reference, setting)
        setting = replace(setting, today=None)
    found = _one(phrase.slots, reference, setting)
    for end in phrase.ends[1:]:
        if end.slots.keys() & {*YEARS, "unit"}:
            further = _one(end.slots, reference, setting)
        else:
            # A range's end is the first such time from its start.
            onward = replace(setting, today=found, tense="future", status=None)
            further = _one(end.slots, found, onward)
        found = found and further and _hull(found, further)
    bound = next((end.slots["bound"] for end in phrase.ends if "bound" in end.slots), 0)
    if found and bound and phrase.names(DATES):
        return replace(found, open_start=bound < 0, open_end=bound > 0)
    return found


def _hull(one: Stretch, other: Stretch) -> Stretch | None:
    if one.first.unknown != other.first.unknown:
        return None
    if one.first.unknown:
        return Stretch(one.first, other.last)
    moments = [one.first, one.last, other.first, other.last]

    def edge(moment: Moment, which: int) -> tuple[int, ...]:
        when = moment.edges()[which]
        return when.year - moment.lead, *when.timetuple()[1:6]

    first = min(moments, key=lambda moment: edge(moment, 0))
    last = max(reversed(moments), key=lambda moment: edge(moment, 1))
    first, last = (replace(m, grain="day") if m.grain == "part" else m for m in (first, last))
    return Stretch(first, last)


def _one(slots: Slots, reference: Stretch | None, setting: Setting) -> Stretch | None:
    found = _day_or_longer(slots, reference, setting)
    if found and "beyond" in slots:
        found = _beyond(found, slots, setting)
    if found and "with_eve" in slots:
        found = Stretch(found.first.stepped(-1, "day"), found.last)
    if found and "grain" in slots:
        found = found.between(*found.edges(), slots["grain"])
    if found and slots.keys() & PORTIONS:
        found = portion(found, slots)
    if not slots.keys() & {"hour", "part"}:
        return found
    alone = not slots.keys() & (CALENDAR - HOURS) and not _distance(slots)
    day = found.within("day") if found else SOME_DAY if alone and "hour" in slots else None
    if not day:
        return found
    if "half_unknown" in slots and not slots.keys() & {"meridiem", "part"}:
        return None if day.unknown == "day" else Stretch.of(day)
    timed = placing.at_time(day, slots)
    if alone and "midnight" in slots and reference and reference.first.reaches("minute"):
        timed = placing.at_time(day, {"hour": 24 * (reference.first.when.hour >= 12)})
    elif alone and "hour" in slots and reference and reference.first.reaches("minute"):
        timed = placing.past_midnight(timed, reference.first)
    elif alone and setting.night_after == (day.when.month, day.when.day):
        timed = timed.stepped(1, "day")
    return Stretch.of(timed)


def _beyond(day: Stretch, slots: Slots, setting: Setting) -> Stretch | None:
    """As in "Tuesday week" and "this day fortnight"."""
    if not (way := slots.get("step") or {"past": -1, "future": 1}.get(setting.tense)):
        return None
    step = length(way * (2 if slots["beyond"] == "fortnight" else 1), "week")
    return day.moved(step, step, "day")


def _day_or_longer(slots: Slots, reference: Stretch | None, setting: Setting) -> Stretch | None:
    known = setting.today or reference
    this_year = known.last.year if known and not known.last.unknown else None
    if "clipped" in slots and slots["year"] in range(30, 100) and not this_year:
        # An undated text may be of any century.
        return None
    if years := placing.stated_years(slots, this_year, setting.century_way):
        if years.grain == "year" and slots.keys() & OF_YEAR:
            return Stretch.of(placing.in_year(years, slots))
        return None if "day" in slots else Stretch.of(years)
    if "first" in slots:
        return _near_its_reference(slots, reference)
    if "relates" in slots and not slots.keys() & {"unit", "step", "onward", "hour", "day"}:
        # "The Friday after" is the next one.
        slots = {**slots, "onward": slots["sign"]}
    way = _way(slots, reference, setting)
    this_week = (slots.get("unit"), slots.get("step"), setting.tense) == ("week", 0, "future")
    if this_week and reference and (day := reference.within("day")) and day.when.weekday() == 6:
        # On a Sunday, the week that is still to come is the next.
        reference = Stretch.of(day.stepped(1, "day"))
    if distance := _distance(slots):
        reference, way = reference and distance.of(reference), None
        if distance.grain == "day" or not slots.keys() & (CALENDAR - HOURS):
            return reference
    elif "unit" in slots and not slots.keys() & DATES:
        return None
    if slots.keys() & OF_YEAR:
        return _in_some_year(slots, reference, way, setting)
    if not reference:
        return None
    if "day" in slots:
        return _in_some_month(slots, reference, way)
    if slots.keys() & {"place", "from_end"}:
        return reference if distance else None
    if slots.keys() & {"weekday", "weekend"}:
        day = reference.within("day" if way is not None else "week")
        if not day and "weekday" in slots and (among := _among(slots, reference)):
            return among
        if not day or day.unknown:
            vague = way is not None and not reference.first.reaches("day")
            return reference if vague and reference.first.reaches("month") else None
        return Stretch.of(placing.on_weekday(day, slots, way))
    return _near(slots, reference)


def _way(slots: Slots, reference: Stretch | None, setting: Setting) -> str | None:
    """Tense tells which way only from the day of writing. None is within the reference's own."""
    if stated := slots.get("step") or slots.get("onward"):
        return "future" if stated > 0 else "past"
    if "onward" in slots or ("step" in slots and setting.tense not in ("past", "future")):
        return None
    today, day = setting.today and setting.today.within("day"), reference and reference.first
    is_today = reference is setting.today or (
        day and today and day.when.date() == today.when.date()
    )
    written = day and day.reaches("minute") if setting.written is None else setting.written
    if is_today or setting.status == "plan":
        return setting.tense
    if written:
        stamped = day and day.reaches("minute")
        return "entry" if setting.tense == "past" and not stamped else setting.tense
    return "past" if setting.looks_back and day and day.reaches("day") else "story"


def _near_its_reference(slots: Slots, reference: Stretch | None) -> Stretch | None:
    """Of the two days that 2/10 may be, the one that is within a fortnight of its reference."""
    if not reference or not (day := reference.within("day")) or day.unknown:
        return None
    near = []
    for month, of_month in permutations((slots["first"], slots["other"])):
        read = {"month": month, "day": of_month}
        option = placing.in_year(placing.nearest_year(read, day, "present"), read)
        near += [option] * (abs(option.when - day.when).days <= NEAR)
    return Stretch.of(near[0]) if len(near) == 1 else None


def _among(slots: Slots, days: Stretch) -> Stretch | None:
    """The weekday that a few days, such as "13 to 14 July", have."""
    start, end = days.edges()
    when = start + timedelta((slots["weekday"] - start.isoweekday()) % 7)
    known = days.closed and not days.first.unknown and (end - start).days < 7
    return days.between(when, when, "day") if known and when <= end else None


def _in_some_year(
    slots: Slots, reference: Stretch | None, way: str | None, setting: Setting
) -> Stretch | None:
    stepped = slots.get("step") or slots.get("onward")
    if not reference or not reference.closed or reference.first.unknown:
        relative = stepped or "unit" in slots or "season" in slots
        return None if relative else Stretch.of(placing.in_year(YEARLESS, slots))
    first, last = reference.first, reference.last
    start, end = reference.edges()
    if "unit" in slots and (year := reference.within("year")):
        return Stretch.of(placing.in_year(year, slots))
    if not first.reaches("month") and reference.within("year"):
        # A winter has the year that it starts in, so the one after 2020 is that of 2020.
        years = 0 if slots.get("season") == "WI" and (stepped or 0) > 0 else stepped or 0
        return Stretch.of(placing.in_year(first.stepped(years, "year"), slots))
    options = [] if stepped else placing.every_year(slots, first, last)
    inside = [option for option in options if start <= option.when <= end]
    if not inside:
        middle = replace(first, when=start + (end - start) / 2)
        origin = middle if not stepped else replace(first, when=end if stepped > 0 else start)
        way = "story" if way is None else way
        if way == "story":
            origin = origin.stepped(setting.drift, "day")
        over = setting.status == "happened" and not stepped and setting.today
        inside = [placing.nearest_year(slots, origin, way, over.last if over else None)]
    return Stretch(placing.in_year(inside[0], slots), placing.in_year(inside[-1], slots))


def _in_some_month(slots: Slots, reference: Stretch, way: str | None) -> Stretch | None:
    if not (month := reference.within("month")):
        return None
    day, origin = slots["day"], reference.within("day")
    if origin and way is not None and "weekday" in slots and not origin.unknown:
        # The weekday of "Monday 3rd" tells the month.
        for days in sorted(range(-31, 32), key=abs):
            when = origin.when + timedelta(days)
            if (when.day, when.isoweekday()) == (day, slots["weekday"]):
                return Stretch.of(replace(origin, when=when))
    if origin and way == "story" and origin.when.day - day >= TURN_OF_MONTH:
        way = "future"
    if way and origin:
        return Stretch.of(placing.on_day_of_month(origin, day, way))
    return Stretch.of(placing.on_day_of_month(month, day, ""))


def _near(slots: Slots, reference: Stretch) -> Stretch | None:
    """As for "at the time", "now", "at once", and the day of a clock time."""
    if "broadly" in slots and not reference.first.unknown:
        return reference.between(*reference.edges(), "year")
    if slots.keys() & {*HOURS, "at_once"} or slots.get("value") == "PRESENT_REF":
        timed = reference.first.reaches("minute")
        return reference.between(*reference.edges(), "day") if timed else reference
    return reference if "same" in slots and not slots.get("sign") else None
