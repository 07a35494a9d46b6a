"""Finding the expressions of a text, each with its slots."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import Any

from tempre_plugins.taggers.english.logs import logged_times
from tempre_plugins.taggers.english.rulebook import REACH, Rule, Rulebook

_JOINING = re.compile(
    r"(?:,|['\u2019]s)?\s{0,3}(?:(?:of|on|at(?: about| around)?|in)\s{1,3})?", re.I
)
_RANGE = re.compile(
    r"\s?(?:--|[-\u2013\u2014/])\s?|\s(?:to|and|or|until|till|through)\s(?:the\s)?", re.I
)
_KEPT_AS_WORDS = ("offset", "era", "meridiem", "mark", "other_one", "end_year", "from_end")
_AND_A_HALF = re.compile(r"and\Wa\Whalf\Z", re.IGNORECASE)
_WORD_START = re.compile(r"\b\w")
_SCALES = {"hundred": 100, "thousand": 1000, "dozen": 12}
_ALIASES = {"direction": "onward", "spoken_year": "year", "short_year": "year"}
_ALIASES |= {"month_after": "month", "zone_hours": "offset", "numeric_zone": "offset"}
_ALIASES |= {"roman_month": "month", "roman_century": "century"}
_ALIASES |= {"most_after": "most", "day_after": "day", "figures": "count"}
# What a slot settles. Two expressions are joined only if they settle different things.
_LEVELS = {
    **dict.fromkeys(("year", "early_year", "end_year", "decade", "century"), "year"),
    **dict.fromkeys(("month", "quarter", "half", "season", "week"), "month"),
    **dict.fromkeys(("day", "first", "holiday"), "day"),
    **{slot: slot for slot in ("weekday", "hour", "part")},
}


@dataclass
class Expression:
    """If it `ends_range`, the expression before it is the range's start."""

    start: int
    end: int
    slots: dict[str, Any]
    ends_range: bool = False

    def levels(self) -> set[str]:
        settled = {_LEVELS[slot] for slot in self.slots if slot in _LEVELS}
        if "day" in settled and "day" not in self.slots:
            settled.add("month")
        unit = self.slots.get("unit")
        counted = {"day": {"day", "month", "year"}, "week": {"month", "year", "day"}}
        counted |= {"month": {"month", "year"}, "year": {"year"}}
        return settled | (counted.get(unit, {*_LEVELS.values()}) if unit else set())


def found_in(text: str, rules: Rulebook) -> list[Expression]:
    """The text must have been cleaned."""
    places = _Places(text)
    matches = [
        (found.start() - found.end(), rank, found.start(), found)
        for rank, rule in enumerate(rules.rules)
        for found in _matches(rule, text, places)
    ]
    taken, chosen = bytearray(len(text)), []
    for _, rank, start, found in sorted(matches, key=lambda match: match[:3]):
        if not any(taken[start : found.end()]):
            taken[start : found.end()] = b"\1" * len(found[0])
            # A bracket that closes after a zone may not be the expression's own.
            end = found.end() - (found[0].count(")") > found[0].count("("))
            chosen.append(Expression(start, end, slots_of(found, rules.rules[rank], rules)))
    if logged := logged_times(text):
        chosen = _with_logged_times(chosen, logged)
    joined = _joined(sorted(chosen, key=lambda expression: expression.start), text)
    ranges = [pair for pair in pairwise(joined) if _is_range(*pair, text)]
    # The last of "9, 16 and 27 August 2011" has most to give.
    for first, second in [*reversed(ranges), *ranges]:
        share(first, second)
    return joined


def _with_logged_times(
    chosen: list[Expression], logged: dict[int, tuple[int, int]]
) -> list[Expression]:
    """A rule that took more than the four figures, as in "0215 hrs", stands."""
    by_start = {expression.start: expression for expression in chosen}
    longer = {place for e in chosen if e.end - e.start != 4 for place in range(e.start, e.end)}
    for start, (hour, minute) in logged.items():
        if start not in longer:
            slots = {"hour": hour, "minute": minute, "logged": True}
            by_start[start] = Expression(start, start + 4, slots)
    return list(by_start.values())


def _is_range(first: Expression, second: Expression, text: str) -> bool:
    listed = first.slots.keys() == {"day"} and text[first.end : second.start].strip() == ","
    return listed or bool(_RANGE.fullmatch(text, first.end, second.start))


class _Places:
    """Where a rule may start: trying every rule at every word would take five times as long."""

    def __init__(self, text: str) -> None:
        self.text, self.words = text, [word.start() for word in _WORD_START.finditer(text)]
        self.cued: dict[str, list[int]] = {}
        self.starts: dict[tuple[str, int], list[int]] = {}

    def before(self, cue: re.Pattern[str], lead: int) -> list[int]:
        if cue.pattern not in self.cued:
            hits = {bisect_right(self.words, hit.start()) - 1 for hit in cue.finditer(self.text)}
            self.cued[cue.pattern] = sorted(hits)
        if (key := (cue.pattern, lead)) not in self.starts:
            near = {word - back for word in self.cued[cue.pattern] for back in range(lead + 1)}
            self.starts[key] = [self.words[word] for word in sorted(near) if word >= 0]
        return self.starts[key]


def _matches(rule: Rule, text: str, places: _Places) -> Iterator[re.Match[str]]:
    position = 0
    if rule.cue:
        starts = places.before(rule.cue, rule.lead)
        for cued in filter(None, map(rule.pattern.match, repeat(text), starts)):
            if cued.start() >= position and cued[0] and in_context(rule, cued) is not None:
                position = cued.end()
                yield cued
        return
    while found := rule.pattern.search(text, position):
        fits = in_context(rule, found) is not None
        if fits and found[0]:
            yield found
        position = max(found.end() if fits else 0, found.start() + 1)


def in_context(rule: Rule, found: re.Match[str]) -> dict[str, Any] | None:
    """The groups of a match and of the words around it. None if those do not fit the rule."""
    groups, text, start = found.groupdict(), found.string, found.start()
    if rule.not_after and rule.not_after.search(text, max(start - REACH, 0), start):
        return None
    if rule.after:
        if not (earlier := rule.after.search(text, max(start - REACH, 0), start)):
            return None
        groups |= earlier.groupdict()
    if rule.before:
        if not (later := rule.before.match(text, found.end())):
            return None
        groups |= later.groupdict()
    return groups


def slots_of(found: re.Match[str], rule: Rule, rules: Rulebook) -> dict[str, Any]:
    slots = dict(rule.slots)
    for slot, given in (in_context(rule, found) or {}).items():
        if given is None:
            continue
        words = " ".join(given.lower().replace("\u2019", "'").split())
        vocabulary = rules.words.get(rule.vocabularies.get(slot, ""), rules.words.get(slot, {}))
        if words in vocabulary:
            value = vocabulary[words]
        elif _ALIASES.get(slot, slot) in _KEPT_AS_WORDS:
            value = words
        elif slot.startswith("roman"):
            value = 10 * words.count("x") + 5 * words.count("v") + words.count("i")
            value -= 2 * words.endswith(("iv", "ix"))
        elif slot == "spoken_year" and "thousand" not in words:
            century, rest = (_number(half, rules) or 0 for half in words.split(" ", 1))
            value = 100 * century + rest
        else:
            value = _number(words, rules)
        # The year of 0079-08-24 is no short form.
        slots[
            "early_year"
            if slot == "year" and words[:2] == "00" != words
            else _ALIASES.get(slot, slot)
        ] = value
    if slots.get("count") and _AND_A_HALF.search(found[0]):
        slots["count"] += 0.5
    return slots


def _number(words: str, rules: Rulebook) -> float | None:
    """None for "several" and the like."""
    half = 0.5 * bool(re.search(r"half|1/2", words))
    if figures := re.match(r"'?(\d[\d,]*(?:\.\d+)?)", words):
        total = float(figures[1].replace(",", "")) + half
    else:
        total = 0
        for word in re.split(r"[- ]", words):
            if word in _SCALES:
                total = (total or 1) * _SCALES[word]
            for name in ("cardinal", "tens", "ordinal"):
                total += rules.words[name].get(word, 0)
        total = total + half or {"a": 1, "an": 1}.get(words) or 2 * ("couple" in words)
        if not total:
            return None
    return int(total) if total == int(total) else total


def _joined(expressions: list[Expression], text: str) -> list[Expression]:
    joined: list[Expression] = []
    for expression in expressions:
        last = joined[-1] if joined else None
        if (
            last
            and _JOINING.fullmatch(text, last.end, expression.start)
            and _complete(last, expression)
        ):
            last.end, last.slots = expression.end, {**last.slots, **expression.slots}
        else:
            joined.append(expression)
    return joined


def _complete(first: Expression, second: Expression) -> bool:
    """Whether the two name one time together, which leaves no gap between year and hour."""
    if (first.slots.keys() | second.slots.keys()) & {"type", "value", "every", "no_date", "logged"}:
        return False
    levels, further = first.levels(), second.levels()
    both = levels | further
    units = {time.slots.get("unit") for time in (first, second)}
    has_day = bool(both & {"day", "weekday"}) and ("week" not in units or "weekday" in both)
    if levels & further or not (levels and further):
        return False
    if both & {"hour", "part"} and both & {"month", "year"} and not has_day:
        return False
    if "weekday" in both and both & {"month", "year"} and "day" not in both:
        return False
    return not ({"day", "year"} <= both and "month" not in both)


def share(first: Expression, second: Expression) -> None:
    """In "3 to 5 March 2021", each end has what only the other states."""
    opening, closing = first.slots, second.slots
    if (opening.keys() | closing.keys()) & {"type", "no_date"}:
        return
    second.ends_range = True
    if opening.pop("borrows", None) and "meridiem" in closing:
        wraps = opening["hour"] % 12 > closing.get("hour", 0) % 12
        opening["meridiem"] = "ap"[closing["meridiem"].startswith("p") != wraps]
    if "hour" in opening and "hour" in closing:
        if not first.levels() - {"hour"}:
            opening |= {k: v for k, v in closing.items() if k not in ("minute", "second", *opening)}
        closing |= {k: opening[k] for k in ("zone", "offset") if k in opening and k not in closing}
    if "era" in closing and opening.keys() & {"year", "early_year", "century", "decade"}:
        opening.setdefault("era", closing["era"])
    if "end_year" in closing and (year := ending_year(opening.get("year"), closing["end_year"])):
        closing["year"] = year
        del closing["end_year"]
    if "day" in opening and "day" in closing:
        for one, two in ((opening, closing), (closing, opening)):
            if "month" in two:
                one.setdefault("month", two["month"])
    for slot in ("year", "early_year"):
        if "month" in opening and "month" in closing and slot in closing and slot not in opening:
            # Only a range runs over New Year, and "October or September 2010" is none.
            back = opening["month"] > closing["month"] + (not first.levels() & {"day"})
            opening[slot] = closing[slot] + (back if "b" in closing.get("era", "") else -back)
            opening |= {"era": closing["era"]} if "era" in closing else {}


def ending_year(first: int | None, last_digits: str) -> int | None:
    """The 2004 of "1998-04". None for "1987-81", which is rather a slip than 94 years."""
    if first is None:
        return None
    years = (int(last_digits) - first) % 10 ** len(last_digits)
    return first + years if years <= 100 - first % 100 or years < 70 else None
