"""Times that are counted from their reference: "two days later", "aged 24", "hospital day 3"."""

from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from tempre_plugins.taggers.english.moments import landing, length
from tempre_plugins.taggers.english.periods import offset_value
from tempre_plugins.taggers.english.placing import Slots
from tempre_plugins.taggers.english.portions import PORTIONS
from tempre_plugins.taggers.english.stretches import Stretch

# How many "a few" of each unit may be.
_FEW = {"second": 59, "minute": 30, "hour": 6, "day": 6, "week": 5, "month": 6}
_FINER = {"year": "month", "month": "day", "day": "minute"}
_NO_TIME, _DAY = relativedelta(), relativedelta(days=1)


class Distance(NamedTuple):
    """Between `least` and `most` from the reference, at the `grain` to which the words go."""

    least: relativedelta
    most: relativedelta
    grain: str
    offset: str | None
    side: int

    def of(self, reference: Stretch) -> Stretch | None:
        if reference.first.unknown == "day" and self.grain not in ("minute", "second"):
            return None
        return reference.moved(self.least, self.most, self.grain)


def sign_of(slots: Slots, by_preposition: bool = False) -> int | None:
    """Which way the words count. A preposition says so only where no other word does."""
    if "age" in slots or "nth_unit" in slots:
        return 1
    stated = [slots[slot] for slot in ("sign", "step", "onward") if slots.get(slot) is not None]
    if stated:
        return int(next(filter(None, stated), 0))
    return slots.get("leaning") if by_preposition else None


def distance_of(slots: Slots) -> Distance | None:
    """None where the words give no way, or no length."""
    if slots["unit"] == "fortnight" and "nth_unit" not in slots:
        counts = {
            slot: slots[slot] and 2 * slots[slot] for slot in slots.keys() & {"count", "most"}
        }
        return distance_of({**slots, "unit": "week", "count": 2, **counts})
    if "nth_unit" in slots:
        return _nth(slots)
    if "count" not in slots and "vague" not in slots:
        return _step(slots)
    sign = sign_of(slots, by_preposition=True)
    if not sign or (slots.get("count") is None and slots["unit"] not in _FEW):
        return None
    least, most, grain = _bounds(slots)
    exact = slots.get("count") is not None and not slots.keys() & {"most", "years_of_age"}
    offset = offset_value(sign, _parts(slots)) if exact else None
    return Distance(*((least, most) if sign > 0 else (-most, -least)), grain, offset, sign)


def _parts(slots: Slots) -> list[tuple[float, str]]:
    finer = [(slots["finer_count"], slots["finer_unit"])] if "finer_unit" in slots else []
    return [(slots["count"], slots["unit"]), *finer]


def _length(count: float, unit: str) -> relativedelta:
    if unit == "month":
        return length(count // 1, unit) + length(round(count % 1 * 30), "day")
    return length(count, unit)


def _bounds(slots: Slots) -> tuple[relativedelta, relativedelta, str]:
    """The least and the most that a count may be, without its sign, and the grain."""
    unit, count, rounding = slots["unit"], slots.get("count"), slots.get("rounding")
    grain = landing(unit)
    # "The next two years" are all of them.
    stepping = (slots.get("step") or slots.get("onward")) and "sign" not in slots
    # So are "for two days after".
    lasting = slots.get("leaning") == -1 and slots.get("sign") == 1
    throughout = stepping or lasting or "throughout" in slots
    if count is None:
        return length(0 if throughout else 2, unit), length(_FEW[unit], unit), grain
    least, most = (_length(n, unit) for n in sorted((count, slots.get("most") or count)))
    if "finer_unit" in slots:
        least = most = least + _length(slots["finer_count"], unit := slots["finer_unit"])
        grain = landing(unit)
    finer, leeway = _FINER.get(grain, grain), length(max(count // 5, 1), unit)
    if "age" in slots:
        # One is 24 until the day before one is 25.
        longest = most + length(slots.get("years_of_age", 1), unit) - _DAY
        return least, most if grain == "minute" else longest, "day"
    if "exact" in slots or ("to_the_day" in slots and not rounding and grain != "minute"):
        return least, most, "day"
    if throughout:
        most -= _DAY * ("from_one" in slots and grain != "minute")
        return _NO_TIME, most, grain if grain == "day" else finer
    if rounding in ("more", "less"):
        ends = (least, most + leeway) if rounding == "more" else (least - leeway, most)
        return *ends, grain if grain == "day" else finer
    if rounding and unit == "week":
        return least - 3 * _DAY, most + 3 * _DAY, grain
    return least, most, finer if count % 1 and unit != "week" else grain


def _nth(slots: Slots) -> Distance:
    """Day 1 of a stay is its first day, and day 1 after an operation is the next."""
    unit, count = slots["unit"], slots["nth_unit"] or 0
    after = "sign" in slots and "from_one" not in slots
    sign = slots["sign"] if after else 1
    count = count if after else max(count - 1, 0)
    least = length(sign * count, unit)
    most = least if after else least + length(1, unit) - _DAY
    grain = landing(unit) if after else "day"
    return Distance(least, most, grain, offset_value(sign, [(count, unit)]), sign)


def _step(slots: Slots) -> Distance | None:
    """As in "the next day", "last year" and "the day of the crash"."""
    unit = slots["unit"]
    # "Later that day" stays in the day.
    steps = slots.get("step", slots.get("onward", slots.get("sign")))
    if "throughout" in slots and steps != 0:
        return distance_of({**slots, "count": 1})
    if steps is None and not slots.keys() & {"of_event", "day", *PORTIONS}:
        return None
    steps = steps or 0
    step, side = length(steps, unit), (steps > 0) - (steps < 0) or slots.get("sign", 0)
    offset = offset_value(steps, [(abs(steps), unit)]) if steps or unit == "day" else None
    return Distance(step, step, "minute" if unit == "hour" else unit, offset, side)
