"""The meanings of spans that a reader chose, with what the text around them adds."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import tempre
from tempre_plugins.taggers.english.centuries import Centuries
from tempre_plugins.taggers.english.counting import sign_of
from tempre_plugins.taggers.english.figures import Figures
from tempre_plugins.taggers.english.matching import Expression, found_in
from tempre_plugins.taggers.english.meaning import Setting
from tempre_plugins.taggers.english.nights import nights_in
from tempre_plugins.taggers.english.phrases import CALENDAR, DATES, HOURS, YEARS, Phrase, phrase_at
from tempre_plugins.taggers.english.rulebook import Rulebook
from tempre_plugins.taggers.english.stretches import stretch_of
from tempre_plugins.taggers.english.surroundings import heads_an_entry
from tempre_plugins.taggers.english.tense import century_way, tense_at

# How far back the words that lead in to a time are sought.
REACH = 40
_CONTENT = {*CALENDAR, "unit", "number", "same", "value", "sign", "soon", "at_once", "strange"}
_BARE_FIGURES = re.compile(r"(?:on )?(\d\d?)/(\d\d?)", re.IGNORECASE)
_NEW_ITEM = re.compile(r"\n[A-Z][a-z]")
_NEXT_WORD = re.compile(r"\s\w+")


class SpanReader:
    """Reads the spans of one document, which has been cleaned."""

    def __init__(
        self,
        document: tempre.Document,
        spans: Sequence[tuple[int, int]],
        rules: Rulebook,
        day_first: bool | None,
    ) -> None:
        self.rules, self.text = rules, document.text
        self.found = found_in(self.text, rules)
        self.date_at = document.date_at
        self.centuries = Centuries(self.text, self.found)
        self.taken = bytearray(len(self.text))
        for start, end in spans:
            self.taken[start:end] = b"\1" * len(self.taken[start:end])
        self.nights = nights_in(self.found, self.text)
        # A bare 17/10 is no date to the rules, but in a reader's span it shows the order too.
        bare = (_BARE_FIGURES.fullmatch(self.text, *span) for span in spans)
        pairs = [
            Expression(*pair.span(), {"first": int(pair[1]), "other": int(pair[2])})
            for pair in bare
            if pair and int(pair[2]) != 24
        ]
        self.figures = Figures(document, [*self.found, *pairs], day_first)

    @cached_property
    def timed(self) -> bool:
        return any(time.slots.keys() & HOURS for time in self.found)

    @cached_property
    def of_a_life(self) -> bool:
        return not self.timed and bool(self.rules.surroundings["born"].pattern.search(self.text))

    @cached_property
    def tells_of_a_birth(self) -> bool:
        return bool(self.rules.surroundings["birth"].pattern.search(self.text))

    @cached_property
    def stated_ages(self) -> set[int]:
        """As in "a 48-year-old woman"."""
        pattern = self.rules.surroundings["present_age"].pattern
        return {int(found["age"]) for found in pattern.finditer(self.text)}

    @cached_property
    def listed(self) -> list[Expression]:
        """The days that head entries, as in a ledger."""
        days = (time for time in self.found if {"month", "day"} <= time.slots.keys())
        return [time for time in days if heads_an_entry(self.text, time.start, time.end)]

    def touching(self, start: int, end: int) -> slice:
        """Where in `found` the expressions are that share words with a span."""
        first = bisect_right(self.found, start, key=lambda time: time.end)
        return slice(first, bisect_left(self.found, end, key=lambda time: time.start))

    def read(self, start: int, end: int) -> tuple[Phrase, Setting]:
        places = self.touching(start, end)
        first, last, touching = places.start, places.stop, self.found[places]
        if any("no_date" in t.slots and t.start <= start and end <= t.end for t in touching):
            return Phrase([Expression(start, end, {"no_date": True})]), Setting(None, "", "")
        if len(touching) == 1 and "logged" in touching[0].slots:
            phrase = Phrase([replace(touching[0], slots=dict(touching[0].slots))])
        else:
            phrase = self._widened(start, end, touching)
        if len(touching) == len(phrase.ends) == 1:
            _complete(phrase.slots, touching[0].slots)
        self._bound(phrase, start, first, last)
        for part in filter(None, (phrase, phrase.base)):
            for expression in part.ends:
                if not self.date_at(start):
                    self.centuries.settle(expression.slots)
                self.centuries.drop_stray_year(expression.slots)
                if "first" in expression.slots:
                    self.figures.settle(expression, self.figures.likelier(expression))
        # The words that lead up to a time, such as "until", tell its tense.
        tense = self._tense(
            phrase, *((touching[0].start, touching[-1].end) if touching else (start, end))
        )
        night = self.nights.get(touching[0].start) if touching and "hour" in phrase.slots else None
        century = century_way(self.text, (phrase.base or phrase).ends[0], self.rules)
        today = stretch_of(self.date_at(start))
        looks_back = bool(phrase.names(CALENDAR) and not phrase.names(YEARS)) and (
            self.leading("look_back", start, 2 * REACH) is not None
        )
        return phrase, Setting(today, tense, century, night, looks_back)

    def _tense(self, phrase: Phrase, start: int, end: int) -> str:
        dated = phrase.base or phrase
        if not dated.names({*CALENDAR, "beyond"}) or dated.names(YEARS):
            return ""
        if self.leading("from_ahead", dated.ends[0].start) is not None:
            return "future"
        tense = tense_at(self.text, start, end, self.rules)
        return "future" if phrase.slots.get("bound") == -1 and tense != "past" else tense

    def _widened(self, start: int, end: int, touching: Sequence[Expression]) -> Phrase:
        """A span may lack words of its time. Another span's words are never taken."""
        for time in touching:
            if "no_date" not in time.slots and time.slots.get("type") != "SET":
                start = time.start if self._free(time.start, start) else start
                # "Age 13" takes no unit from a next line that starts with "Second".
                wanted = "month" in time.slots or not _NEW_ITEM.match(self.text, end)
                end = time.end if wanted and self._free(end, time.end) else end
        phrase = phrase_at(self.text, start, end, self.rules)
        if touching and touching[-1].end < end and _has_a_stray_word(phrase, touching[-1]):
            end = touching[-1].end
            phrase = phrase_at(self.text, start, end, self.rules)
        elif not phrase.names(_CONTENT) and (word := _NEXT_WORD.match(self.text, end)):
            # As with "at the" before "time".
            end = word.end() if self._free(end, word.end()) else end
            phrase = phrase_at(self.text, start, end, self.rules)
        slots, around = phrase.slots, self.rules.surroundings
        counts = "unit" in slots and sign_of(slots) is None
        if (counts or slots.keys() & {"number", "nth_unit"}) and not phrase.names(DATES):
            if following := around["sense_after"].pattern.match(self.text, end):
                end = following.end()
            if (leading := self.leading("sense_before", start)) is not None:
                start = leading
            phrase = phrase_at(self.text, start, end, self.rules)
            self._settle_number(phrase.slots, start)
        if "unit" in phrase.slots and around["relation"].pattern.search(self.text, start, end):
            # What no span covers, no reader can point to: "a week from" takes in its "Friday".
            onward = bisect_left(self.found, end, key=lambda time: time.start)
            for base in self.found[onward : onward + 1]:
                if self.text[end : base.start].isspace() and self._free(base.start, base.end):
                    phrase = phrase_at(self.text, start, base.end, self.rules)
        return phrase

    def _settle_number(self, slots: dict[str, Any], start: int) -> None:
        """ "In fifty-nine" is a year, and "at 16" an age. "At six" is an age or an hour."""
        if not (number := slots.get("number")) or slots.get("leaning") != 1:
            return
        if self.text[start : start + 2].lower() == "in":
            if number in range(32, 100) and self.date_at(start):
                slots["year"] = slots.pop("number")
        elif number > 12 or self.of_a_life:
            slots |= {"count": slots.pop("number"), "unit": "year", "age": True}
        elif self.timed and number in range(1, 13) and not self.tells_of_a_birth:
            slots |= {"hour": slots.pop("number"), "half_unknown": True}

    def _free(self, start: int, end: int) -> bool:
        return start < end and not any(self.taken[start:end])

    def leading(self, name: str, start: int, reach: int = REACH) -> int | None:
        """Where the words of that name start, if they lead up to `start`."""
        pattern = self.rules.surroundings[name].pattern
        found = pattern.search(self.text, max(start - reach, 0), start)
        return found.start() if found else None

    def _bound(self, phrase: Phrase, start: int, first: int, last: int) -> None:
        """As in "no later than 1902", "sometime between 1710 and 1730" and "2011-12 season"."""
        if len(phrase.ends) > 1 or not phrase.names(DATES):
            return
        for name, bound in (("at_the_latest", -1), ("at_the_earliest", 1)):
            if self.leading(name, start) is not None:
                phrase.slots["bound"] = bound
        if first + 1 == last < len(self.found) and (closing := self.found[last]).ends_range:
            one_year = self.rules.surroundings["split_year"].pattern.match(self.text, closing.end)
            if one_year or self.leading("somewhere_between", start) is not None:
                phrase.ends.append(Expression(closing.start, closing.end, dict(closing.slots)))


def _has_a_stray_word(phrase: Phrase, found: Expression) -> bool:
    """Whether a span runs on past a time that is whole, as "on Monday rammed" does."""
    whole = found.levels() - {"part"} or found.slots.keys() & {"step", "onward", "value"}
    return bool(whole) and phrase.names({"strange"}) and not phrase.names(DATES)


def _complete(slots: dict[str, Any], found: dict[str, Any]) -> None:
    """Adds the coarser slots that the whole expression has, as for the 19 of "19 to 21 May"."""
    if "unit" in slots or "age" in slots:
        return
    for slot in ("day", "early_year", "century"):
        lone = not slots.keys() & (DATES - {"year"})
        if lone and slot in found and found[slot] in (slots.get("number"), slots.get("year")):
            slots.pop("number" if "number" in slots else "year")
            slots[slot] = found[slot]
    if any(found.get(slot) != slots[slot] for slot in slots.keys() & CALENDAR - {"early_year"}):
        return
    wanted = {"era"} if slots.keys() & YEARS else {"era", "year", "early_year"}
    if slots.keys() & {"day", "hour", "part", "weekday"}:
        wanted |= {"month", "day", "first", "other", "mark", "meridiem"}
    if slots.keys() & CALENDAR and ("first" not in found or "hour" in slots):
        slots |= {slot: found[slot] for slot in wanted & found.keys() - slots.keys()}
