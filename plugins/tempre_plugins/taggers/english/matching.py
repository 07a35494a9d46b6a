"""Finding the expressions of a text, each with its slots."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from tempre_plugins.taggers.english.rulebook import REACH, Rule, Rulebook

_ADDRESS = re.compile(r"(?:\b[a-z]{2,8}://|\bwww\.)\S+|(?<!\S)[^\s@]{1,64}@\S+", re.IGNORECASE)
_JOINING = re.compile(
    r"(?:,|['\u2019]s)?\s{0,3}(?:(?:of|on|at(?: about| around)?|in)\s{1,3})?", re.I
)
_RANGE = re.compile(r"\s?[-\u2013\u2014/]\s?|\s(?:to|and|or|until|till|through)\s(?:the\s)?", re.I)
_SCALES = {"hundred": 100, "thousand": 1000, "dozen": 12}
_ALIASES = {"direction": "onward", "spoken_year": "year", "short_year": "year"}
_ALIASES |= {"month_after": "month", "zone_hours": "offset", "numeric_zone": "offset"}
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
        own = {_LEVELS[slot] for slot in self.slots if slot in _LEVELS}
        if own & {"day"} and "day" not in self.slots:
            own.add("month")
        unit = self.slots.get("unit")
        counted = {"day": {"day", "month", "year"}, "week": {"month", "year", "day"}}
        counted |= {"month": {"month", "year"}, "year": {"year"}}
        return own | (counted.get(unit, {*_LEVELS.values()}) if unit else set())


def found_in(text: str, rules: Rulebook) -> list[Expression]:
    plain = _ADDRESS.sub(lambda found: "\0" * len(found[0]), text)
    matches = [
        (found.start() - found.end(), rank, found.start(), found)
        for rank, rule in enumerate(rules.rules)
        for found in _matches(rule, plain)
    ]
    taken, chosen = bytearray(len(text)), []
    for _, rank, start, found in sorted(matches, key=lambda each: each[:3]):
        if not any(taken[start : found.end()]):
            taken[start : found.end()] = b"\1" * len(found[0])
            # A bracket that closes after a zone may not be the expression's own.
            end = found.end() - (found[0].count(")") > found[0].count("("))
            chosen.append(Expression(start, end, _slots(found, rules.rules[rank], rules)))
    joined = _joined(sorted(chosen, key=lambda each: each.start), text)
    for first, second in pairwise(joined):
        if _RANGE.fullmatch(text, first.end, second.start):
            _share(first, second)
    return joined


def _matches(rule: Rule, text: str) -> Iterator[re.Match[str]]:
    position = 0
    while found := rule.pattern.search(text, position):
        start = found.start()
        fits = not rule.after or rule.after.search(text, max(start - REACH, 0), start)
        if fits and found[0]:
            yield found
        position = max(found.end() if fits else 0, start + 1)


def _slots(found: re.Match[str], rule: Rule, rules: Rulebook) -> dict[str, Any]:
    slots = dict(rule.slots)
    for slot, given in found.groupdict().items():
        if given is None:
            continue
        words = " ".join(given.lower().replace("\u2019", "'").split())
        vocabulary = rules.words.get(rule.vocabularies.get(slot, ""), rules.words.get(slot, {}))
        if words in vocabulary:
            value = vocabulary[words]
        elif _ALIASES.get(slot, slot) in ("offset", "era", "meridiem", "mark", "other_one"):
            value = words
        elif slot == "spoken_year" and "thousand" not in words:
            century, rest = (_number(own, rules) or 0 for own in words.split(" ", 1))
            value = 100 * century + rest
        else:
            value = _number(words, rules)
        slots[_ALIASES.get(slot, slot)] = value
    if "count" in slots and slots["count"] and found[0].lower().endswith("and a half"):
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
    for each in expressions:
        last = joined[-1] if joined else None
        if last and _JOINING.fullmatch(text, last.end, each.start) and _complete(last, each):
            last.end, last.slots = each.end, {**last.slots, **each.slots}
        else:
            joined.append(each)
    return joined


def _complete(first: Expression, second: Expression) -> bool:
    """Whether the two name one time together, which leaves no gap between year and hour."""
    if any(own.slots.keys() & {"type", "value", "every"} for own in (first, second)):
        return False
    own, other = first.levels(), second.levels()
    both = own | other
    units = {each.slots.get("unit") for each in (first, second)}
    has_day = bool(both & {"day", "weekday"}) and ("week" not in units or "weekday" in both)
    if own & other or not (own and other):
        return False
    if both & {"hour", "part"} and both & {"month", "year"} and not has_day:
        return False
    if "weekday" in both and both & {"month", "year"} and "day" not in both:
        return False
    return not ({"day", "year"} <= both and "month" not in both)


def _share(first: Expression, second: Expression) -> None:
    """In "3 to 5 March 2021", each end has what only the other states."""
    own, other = first.slots, second.slots
    if "type" in own or "type" in other:
        return
    second.ends_range = True
    if own.pop("borrows", None) and "meridiem" in other:
        wraps = own["hour"] % 12 > other.get("hour", 0) % 12
        own["meridiem"] = "ap"[other["meridiem"].startswith("p") != wraps]
    if "hour" in own and "hour" in other:
        if not first.levels() - {"hour"}:
            first.slots = {
                **{k: v for k, v in other.items() if k not in ("minute", "second")},
                **own,
            }
        second.slots = {**{k: own[k] for k in ("zone", "offset") if k in own}, **other}
    if "end_year" in other and "year" in own:
        year = own["year"] // 100 * 100 + other.pop("end_year")
        other["year"] = year + 100 * (year < own["year"])
    if "day" in own and "day" in other:
        for one, two in ((own, other), (other, own)):
            if "month" in two:
                one.setdefault("month", two["month"])
    if "month" in own and "month" in other and "year" in other and "year" not in own:
        own["year"] = other["year"] - (own["month"] > other["month"])
