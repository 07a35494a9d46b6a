"""A document that has been read, and each telling of an event in it."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from tempre.chronology.days import day_number
from tempre.chronology.lexicon import content_words, stem
from tempre.chronology.rows import Source
from tempre.chronology.wording import Bag, Wording, weighted, wording_of
from tempre.output.labelled_text import LabelledText, lookup_of
from tempre.output.reasons import basis_words, date_words, shown_days
from tempre.output.statements import quote_span, statement, words_at
from tempre.output.wording import printable
from tempre.temporal.calendar.dates import EventDate
from tempre.temporal.ordering import start_signs
from tempre.text.documents import TEMPORAL, Document
from tempre.text.parts import Part, date_at, is_silent, page_at, sender_at, silent_at

_WRITER = re.compile(r"(?:I|[Ww]e)\b(?!['\u2019.])")
_DAY_OF_YEAR = re.compile(r"[\dX]{4}-(\d\d-\d\d)(?!.*/)")
_QUOTE_MARKS = re.compile(r"^[ \t]*>[> \t]*", re.MULTILINE)
_CLOCK = re.compile(r"T(\d\d:\d\d)")


@dataclass(frozen=True)
class Telling:
    """A source, with what merging needs besides.

    `before` and `after` are the words of its sentence on either side. `retells` is the id of the
    event that it tells again in its own document, and `utterance` the offset of its message.
    `day_of_year` is `MM-DD`, which a date may have without a year.
    """

    source: Source
    before: str
    after: str
    retells: str | None = None
    quoted: bool = False
    utterance: int = 0
    day_of_year: str | None = None
    likely_day: int | None = None
    """That day's number in the year that its neighbours suggest, which only places its row."""
    is_object: bool = False
    """Whether it stands, with no date of its own, in the words of the telling before it."""
    reader_retells: bool = False
    """Whether its reader is of the kind that marks retellings."""

    @cached_property
    def wording(self) -> Wording:
        return wording_of(self.source, self.before, self.after)


@dataclass(frozen=True)
class ReadDocument:
    """`name` is unique among a chronology's documents, and `path` is the file that holds it.

    What is worked out from it is kept, so merging again costs little for those that are unchanged.
    """

    name: str
    prediction: LabelledText
    path: Path | None = None
    given: Document | None = None

    @cached_property
    def tellings(self) -> Sequence[Telling]:
        """In the text's order."""
        events = sorted(self.prediction.events, key=lambda event: (event.start, event.end))
        placed = ((event, self.prediction.document.parts_at(event.start)) for event in events)
        found = [self._telling(e.id, parts) for e, parts in placed if not silent_at(parts, e.start)]
        for place, (host, telling) in enumerate(pairwise(found), start=1):
            what = lookup_of(self.prediction).events[host.source.event].what
            inside = what and host.source.who and telling.source.end <= what[1]
            if inside and not telling.source.who and telling.source.when in ("", host.source.when):
                found[place] = replace(telling, is_object=True)
        return found

    @cached_property
    def _unmarked(self) -> LabelledText:
        """With spaces for the marks that start a quoted mail's lines. All offsets stay."""
        document = self.prediction.document
        if not any(part.kind == "quote" for part in document.parts):
            return self.prediction
        text = _QUOTE_MARKS.sub(lambda marks: " " * len(marks[0]), document.text)
        if any(text[event.start : event.end].isspace() for event in document.events):
            return self.prediction
        return replace(self.prediction, document=replace(document, text=text))

    @cached_property
    def subject(self) -> Bag:
        """Its own words, without what it quotes, with more weight on the rare ones."""
        text, pieces, start = self.prediction.text, [], 0
        for part in sorted(self.prediction.document.parts, key=lambda part: part.start):
            if is_silent(part) or part.kind == "quote":
                pieces.append(text[start : part.start])
                start = max(start, part.end)
        words = content_words(" ".join([*pieces, text[start:]]))
        counts = Counter(map(stem, words))
        rarities = weighted(words).items()
        return {word: rarity**3 * (1 + math.log(counts[word])) for word, rarity in rarities}

    @cached_property
    def order(self) -> Sequence[tuple[str, str]]:
        """The ids of pairs of events of which the first starts before the second."""
        scheme = self.prediction.scheme
        signs = dict(zip(scheme.labels(), start_signs(scheme).tolist(), strict=True))
        return [
            (relation.source, relation.target) if sign > 0 else (relation.target, relation.source)
            for relation in self.prediction.relations
            if relation.kind == TEMPORAL and (sign := signs[relation.label])
        ]

    def _telling(self, event_id: str, parts: Sequence[Part]) -> Telling:
        """`parts` are those that hold the event, the innermost first."""
        prediction, lookup = self._unmarked, lookup_of(self._unmarked)
        text, event = prediction.text, lookup.events[event_id]
        holding = [part for part in parts if part.kind != "page"]
        first, last = quote_span(text, event.start, event.end)
        if holding:
            first, last = max(first, holding[0].start), min(last, max(holding[0].end, event.end))
        date, when = lookup.date_of(event_id), date_words(prediction, event_id)
        sender = printable(sender_at(parts, event.start) or "") or None
        words, who = words_at(prediction, (event.start, event.end)), words_at(prediction, event.who)
        sentence = statement(prediction, event_id) or words
        if sender and _WRITER.fullmatch(who):
            who, sentence = sender, _WRITER.sub(lambda _: sender, sentence, count=1)
        clock = _CLOCK.search(date.value or "") if when else None
        # "9 May" has no place in the calendar, and the order's bounds must not pass for one.
        days = (None, None) if when and date.basis == "between" else shown_days(date)
        source = Source(
            doc=self.name,
            start=event.start,
            end=event.end,
            words=self.prediction.text[event.start : event.end],
            quote=words_at(prediction, (first, last)),
            page=page_at(parts, event.start),
            event=event_id,
            who=who,
            what=words_at(prediction, event.what) or words,
            statement=sentence,
            when=when,
            earliest=days[0],
            latest=days[1],
            until=date.until,
            clock=clock[1] if clock else None,
            basis=lookup.basis_of(event_id),
            why=basis_words(prediction, event_id),
            probability=date.probability if when else None,
            status=event.status,
            sender=sender,
            written=date_at(parts, event.start, prediction.date),
        )
        day_of_year = _DAY_OF_YEAR.match(date.value or "") if when else None
        retold = lookup.first_tellings[event_id]
        return Telling(
            source,
            before=words_at(prediction, (first, event.start)),
            after=words_at(prediction, (event.end, last)),
            retells=retold if retold != event_id else None,
            quoted=any(part.kind == "quote" for part in holding),
            utterance=next((p.start for p in holding if p.kind in ("message", "quote")), 0),
            day_of_year=day_of_year[1] if day_of_year else None,
            likely_day=_likely_day(day_of_year[1], date, source.written) if day_of_year else None,
            reader_retells=bool(event.what),
        )


def _likely_day(day_of_year: str, date: EventDate, written: str | None) -> int | None:
    """The first such day that the order allows, or else the last up to its bound or its writing."""
    bound = date.earliest or date.latest or written or ""
    if not re.match(r"[1-9]\d{3}-\d\d-\d\d", bound):
        return None
    year, near = int(bound[:4]), bound[5:10]
    year += day_of_year < near if date.earliest else -(day_of_year > near)
    return day_number(f"{year:04}-{day_of_year[:2]}-01") + int(day_of_year[3:]) - 1
