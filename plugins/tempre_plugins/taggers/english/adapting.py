"""What a reading adds to the meaning of a time: which way from its origin it lies."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, TypeAlias

import tempre
from tempre_plugins.taggers.english import surroundings
from tempre_plugins.taggers.english.cleaning import Cleaned
from tempre_plugins.taggers.english.meaning import Setting, meaning_of
from tempre_plugins.taggers.english.phrases import CALENDAR, DATES, YEARS, Phrase
from tempre_plugins.taggers.english.spans import SpanReader
from tempre_plugins.taggers.english.tense import is_foretold

Meaning: TypeAlias = tempre.TimeTagger.Meaning
Events: TypeAlias = Sequence[tempre.Reading.Event]
Origin: TypeAlias = Sequence[tempre.Reading.Event | tempre.Reading.Time]

NOTHING = tempre.TimeTagger.Meaning(lambda _reference: None)
# Each date of a list is compared with this many before it at most, which keeps time linear.
MOST_ENTRIES = 50


@dataclass(frozen=True)
class Adaptable(tempre.TimeTagger.Meaning):
    words: "Words" = field(kw_only=True, repr=False)

    def in_context(self, events: Events, origin: Origin) -> Meaning:
        return self.words.in_context(events, origin)


class Words:
    """One span of a cleaned document."""

    def __init__(self, reader: SpanReader, cleaned: Cleaned, start: int, end: int) -> None:
        self.reader, self.place_of, self.start, self.end = reader, cleaned.place_of, start, end
        self.text = reader.text
        self.phrase, self.setting = reader.read(start, end)

    def meaning(self) -> Meaning:
        alone = meaning_of(self.phrase, self.setting)
        return Adaptable(alone.value, alone.offset, alone.side, words=self)

    def in_context(self, events: Events, origin: Origin) -> Meaning:
        phrase, slots = self.phrase, self.phrase.slots
        if "age" in slots and origin and not self.reader.tells_of_a_birth:
            return self._from_the_present_age()
        if origin and self._dates_its_own_object(events, origin):
            return meaning_of(self._with(sign=-slots["sign"]), self.setting)
        time = origin[0] if origin and isinstance(origin[0], tempre.Reading.Time) else None
        setting = self._with_status(events) if self._has_two_ways() else self.setting
        if not time:
            return meaning_of(phrase, setting)
        span = self.place_of(time.start), self.place_of(time.end)
        found = self.reader.found[self.reader.touching(*span)]
        named = {slot for expression in found for slot in expression.slots}
        heading = surroundings.heads_an_entry(self.text, *span)
        has_day = bool(named & {"day", "first", "holiday"})
        if named & DATES and not has_day and not heading and self._needs_a_day_of_writing():
            return NOTHING
        if surroundings.heads_an_entry(self.text, self.start, self.end):
            # One entry's date follows on from another's, whatever the tense.
            setting = replace(setting, drift=self._drift(span))
        elif named & DATES:
            setting = replace(setting, written=heading and has_day)
        return meaning_of(phrase, setting)

    def _with(self, **slots: Any) -> Phrase:
        [end, *further] = self.phrase.ends
        return Phrase([replace(end, slots=end.slots | slots), *further], self.phrase.base)

    def _has_two_ways(self) -> bool:
        """As "Friday" and "14 March" have, before or after their reference."""
        dated = self.phrase.base or self.phrase
        return dated.names({*CALENDAR, "step"}) and not dated.names(YEARS)

    def _needs_a_day_of_writing(self) -> bool:
        """As "last month" and "a week ago" do. An undated history may say "this year" of any."""
        slots = self.phrase.slots
        if "throughout" in slots or self.phrase.base:
            return False
        ago = self.text.endswith("ago", self.start, self.end)
        return ago or slots.get("step", 1) < (1 if self.setting.today else 0)

    def _with_status(self, events: Events) -> Setting:
        """A plan lies ahead, and what happened lies behind, whatever verb is nearest."""
        statuses = {event.status for event in events if not event.retells}
        if statuses == {"plan"}:
            return replace(self.setting, tense="future", status="plan")
        if statuses and self.reader.leading("once_due", self.start, 100) is not None:
            return replace(self.setting, tense="once due") if not self.phrase.base else self.setting
        # A reading that gives no statuses has all its events happen, even after "will".
        foretold = self.setting.tense == "future" and is_foretold(
            self.text, self.start, self.reader.rules
        )
        if statuses == {"happened"} and not self.phrase.base and not foretold:
            return replace(self.setting, tense="past", status="happened")
        return self.setting

    def _dates_its_own_object(self, events: Events, origin: Origin) -> bool:
        """In "she resigned, a week after she was charged", the charge may be counted backward."""
        slots = self.phrase.slots
        if "relates" not in slots or self.phrase.base or len(self.phrase.ends) > 1:
            return False
        clause = surroundings.clause_from(self.text, self.start, self.end)
        places = [self.place_of(mention.start) for mention in origin]
        return (
            any(self.place_of(event.start) in clause for event in events)
            and not any(place in clause for place in places)
            and surroundings.restates(self.text, self.start, self.end, places[0])
        )

    def _from_the_present_age(self) -> Meaning:
        """With no birth to count from, "at 28" in the case of a 48-year-old is 20 years back."""
        ages, slots = self.reader.stated_ages, self.phrase.slots
        if len(ages) != 1 or slots["unit"] != "year" or slots.keys() & {"most", "years_of_age"}:
            return NOTHING
        if not slots.get("count") or (years := max(ages) - slots["count"]) <= 0:
            return NOTHING
        back = {"count": max(years - 1, 0), "most": years + 1, "unit": "year", "sign": -1}
        return meaning_of(Phrase([replace(self.phrase.ends[0], slots=back)]), self.setting)

    def _drift(self, origin: tuple[int, int]) -> int:
        """The days from the origin to the entry before this one, by the shortest steps."""
        listed = self.reader.listed
        first, last = (
            bisect_left(listed, place, key=lambda time: time.end - 1)
            for place in (origin[0], self.start)
        )
        entries = listed[first:last] if last - first <= MOST_ENTRIES else []
        if not entries or entries[0].start >= origin[1]:
            return 0
        days = [30.4 * time.slots["month"] + time.slots["day"] for time in entries]
        return round(sum((later - day + 182) % 365 - 182 for day, later in pairwise(days)))
