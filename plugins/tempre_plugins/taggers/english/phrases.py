"""Reading words that are known to be a time, piece by piece."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from tempre_plugins.taggers.english.matching import (
    Expression,
    ending_year,
    in_context,
    share,
    slots_of,
)
from tempre_plugins.taggers.english.moments import SEASONS
from tempre_plugins.taggers.english.placing import OF_YEAR
from tempre_plugins.taggers.english.rulebook import Rulebook

YEARS = {"year", "early_year", "decade", "century"}
DATES = {*YEARS, *OF_YEAR, "day", "first"}
HOURS = {"hour", "part", "some_hour"}
CALENDAR = {*DATES, *HOURS, "weekday", "weekend"}
# No time is this long, and the work on a span stays bounded.
MOST_CHARACTERS = 160
_WORD = re.compile(r"[^\W\d]+|\d+|\S")


@dataclass
class Phrase:
    """One time, or the `ends` of a range. In "a week after Friday", Friday is the `base`.

    The slot `strange` says that some word was not understood.
    """

    ends: list[Expression] = field(default_factory=list)
    base: "Phrase | None" = None

    @property
    def slots(self) -> dict[str, Any]:
        return self.ends[0].slots

    def names(self, slots: set[str]) -> bool:
        return any(end.slots.keys() & slots for end in self.ends)


def phrase_at(text: str, start: int, end: int, rules: Rulebook) -> Phrase:
    """The text must have been cleaned."""
    if end - start > MOST_CHARACTERS:
        return Phrase([Expression(start, end, {"strange": True})])
    return _phrase([*_pieces(text, start, end, rules)] or [Expression(start, end, {})])


def _pieces(text: str, start: int, end: int, rules: Rulebook) -> Iterator[Expression]:
    while word := _WORD.search(text, start, end):
        start, best = word.start(), None
        for rule in rules.phrases:
            found = rule.pattern.match(text, start, end)
            longer = found and found.end() > (best[0].end() if best else start)
            if found and longer and in_context(rule, found) is not None:
                best = found, rule
        stop = best[0].end() if best else word.end()
        slots: dict[str, Any] = slots_of(*best, rules) if best else {"strange": True}
        if best and best[1] in rules.users_rules and "count" in slots:
            # A rule that counts steps means the last of them, as in "three days ago".
            slots["sign"] = slots.get("step", slots.get("onward"))
        yield Expression(start, stop, slots)
        start = stop


def _phrase(pieces: Sequence[Expression]) -> Phrase:
    cut = next((n for n, piece in enumerate(pieces) if "relation" in piece.slots), None)
    if cut is None:
        return Phrase(_ends(pieces))
    head, rest = Phrase(_ends(pieces[: cut + 1])), pieces[cut + 1 :]
    way = head.ends[-1].slots.pop("relation")
    tail = _phrase(rest) if rest else None
    dated = tail is not None and _is_a_time(tail)
    if head.names({"unit", *CALENDAR}) or not tail:
        head.slots["relates"] = True
        head.slots["sign"] = way
        return Phrase(head.ends, tail if dated else None)
    if "count" in tail.slots or "vague" in tail.slots:
        # "After two years". What stands between, as in "after serving two years", is of no weight.
        tail.slots.pop("strange", None)
        tail.slots.setdefault("sign", way if way > 0 else None)
    elif not dated:
        head.slots["sign"] = way
        head.slots.pop("same", None)
        return head
    elif tail.names(DATES) and not head.names({"soon", "at_once", "needs_length"}):
        tail.slots["bound"] = way
    return tail


def _is_a_time(phrase: Phrase) -> bool:
    """As "tomorrow" and "the 1906 earthquake" are, and "the night shift" is not."""
    stepped = {"unit", "step"} <= phrase.slots.keys()
    return phrase.names(DATES) or (
        (stepped or phrase.names(CALENDAR)) and not phrase.names({"strange"})
    )


def _ends(pieces: Sequence[Expression]) -> list[Expression]:
    """A joining word, or a slot that is taken, starts a further end."""
    ends, joins = [Expression(pieces[0].start, pieces[0].end, {})], False
    for number, piece in enumerate(pieces):
        slots, held = dict(piece.slots), ends[-1].slots
        if slots.pop("of", None) and _names_an_event(held, pieces[number + 1 :]):
            # "The day of the crash" is that day, whatever else is said of the crash.
            held["of_event"] = True
            held |= pieces[-1].slots if "relation" in pieces[-1].slots else {}
            break
        if slots.pop("joins", None):
            joins = bool(held.keys() & {*CALENDAR, "number"})
            continue
        if "number" in slots and not joins and {"day", "month", "year"} <= held.keys():
            break
        places = slots.keys() & {*CALENDAR, "number"}
        days = places & {"number", "day"} and held.keys() & {"number", "day"}
        alike = places & held.keys() or (days and (joins or "day" in held))
        opens = joins and (
            _may_end_range(held, slots) or slots.keys() & {"share", "step", "onward"}
        )
        if alike or opens:
            ends.append(Expression(piece.start, piece.end, slots))
        else:
            # A later word wins: "history" over "in", and "end" over "late".
            held |= {**slots, "no_date": True} if "unit" in held and "unit" in slots else slots
            ends[-1].end = piece.end
        joins = joins and not slots
    for end in ends:
        _settle_number(end.slots, ends)
    for first, second in [*reversed([*pairwise(ends)]), *pairwise(ends)]:
        share(first, second)
        if {"season", "year"} <= second.slots.keys() and "season" in first.slots:
            # "The winter and spring of 2003" start in 2002.
            earlier = SEASONS[first.slots["season"]] > SEASONS[second.slots["season"]]
            first.slots.setdefault("year", second.slots["year"] - earlier)
    return _winter(ends)


def _winter(ends: list[Expression]) -> list[Expression]:
    """The winter of 2006-07 is one time. A summer that has two years is a southern one."""
    first, last = ends[0].slots, ends[-1].slots
    straddles = first.get("season") in ("WI", "SU") and not last.keys() & OF_YEAR
    if straddles and len(ends) == 2 and last.get("year", 0) - first.get("year", 0) == 1:
        first["season"] = "WI"
        return ends[:1]
    return ends


def _may_end_range(held: dict[str, Any], slots: dict[str, Any]) -> bool:
    """Not so in 2021-Q4 or March-2020, where the hyphen joins one time's parts."""
    return bool(held.keys() & YEARS) and bool(slots.keys() & {*YEARS, "month", "number", "day"})


def _names_an_event(held: dict[str, Any], rest: Sequence[Expression]) -> bool:
    named = {slot for piece in rest for slot in piece.slots}
    is_head = bool(held.keys() & {"unit", "same", "part"})
    return is_head and "strange" in named and not named & DATES and "count" not in named


def _settle_number(slots: dict[str, Any], ends: Sequence[Expression]) -> None:
    if "new_style" in slots:
        # Until 1752 an English year began on 25 March, and the second of 1750/1 is ours.
        slots["year"] += 1
    if "end_year" in slots:
        year = ending_year(slots["year"], slots.pop("end_year"))
        slots |= {"year": year} if year else {"no_date": True}
    if (number := slots.get("number")) is None:
        return
    if "age" in slots:
        slots |= {"count": slots.pop("number"), "unit": "year"}
    elif any("month" in end.slots for end in ends) and number in range(1, 32):
        slots["day"] = slots.pop("number")
    elif slots.keys() & {"weekday", "step", "part"} and number in range(1, 13):
        slots |= {"hour": slots.pop("number"), "half_unknown": True}
