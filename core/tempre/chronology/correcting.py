"""A chronology under a user's corrections. Only the documents that they name are decoded again."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from tempre.chronology.merging import merged, regrouped
from tempre.chronology.result import Chronology
from tempre.chronology.row_corrections import Grouping, Link, settled
from tempre.chronology.rows import Location, NotRead, Row
from tempre.chronology.tellings import ReadDocument
from tempre.errors import TempreError, some_of
from tempre.output.labelled_text import lookup_of
from tempre.output.wording import spoken
from tempre.prediction.correcting import span_in, spot_at, without_corrections
from tempre.prediction.pipeline import Pipeline
from tempre.prediction.preparation import with_marked_events
from tempre.prediction.stages import Scored
from tempre.temporal.schemes import spelled
from tempre.text.documents import Document, Pair
from tempre.text.parts import silent_at
from tempre.text.pins import PlacedPin, Spot, versioned

LINKS = ("MERGE", "SPLIT", "BEFORE", "AFTER")
# Results and scores are kept for so many documents.
KEPT = 256

Pins = tuple[PlacedPin, ...]


def bare(pin: PlacedPin) -> PlacedPin:
    """Without what makes no difference to its effect."""
    return replace(pin, place="", note="", fault="")


class Corrector:
    """Holds documents as they were read, without corrections. It never changes their readings."""

    def __init__(
        self,
        documents: Sequence[ReadDocument],
        unread: Iterable[NotRead],
        pipeline: Callable[[], Pipeline],
    ) -> None:
        self.documents = {document.name: document for document in documents}
        self._unread, self._pipeline = tuple(unread), pipeline
        self._scored = lru_cache(KEPT)(self._score)
        # Corrections come back with their quotes, and need no second decoding for that.
        self._first_given: dict[Pins, Pins] = {}
        self._merged = lru_cache(8)(self._merge)
        self._decoded = lru_cache(KEPT)(self._decode)

    @cached_property
    def uncorrected(self) -> Chronology:
        return merged([*self.documents.values()], self._unread)

    def corrected(self, pins: Sequence[PlacedPin]) -> Chronology:
        """Its `corrections` are these, in their order, each with its quotes or else its fault."""
        if not pins:
            return self.uncorrected
        done, by_document = [*map(self._with_names, pins)], defaultdict(list)
        for place, pin in enumerate(done):
            if not pin.fault and not pin.target_doc:
                by_document[pin.doc].append(place)
        documents = dict(self.documents)
        for name, places in by_document.items():
            given = tuple(bare(done[place]) for place in places)
            given = self._first_given.get(given, given)
            documents[name], found = self._decoded(name, given)
            self._first_given[tuple(map(bare, found))] = given
            for place, pin in zip(places, found, strict=True):
                done[place] = replace(pin, place=pins[place].place, note=pins[place].note)
        links = self._links(done, documents)
        # Tellings are compared as they were read. A new date or wording would otherwise make one
        # unlike the others, and its row would fall apart.
        regrouping = (link._replace(place=0) for link in links if link.label in LINKS[:2])
        grouping = Grouping(links, self._merged(tuple(regrouping)))
        chronology = regrouped([*documents.values()], self._unread, grouping.group_of)
        rows, faults = settled(chronology.rows, links, documents)
        for place, fault in (grouping.faults | faults).items():
            done[place] = replace(done[place], fault=fault)
        return replace(chronology, rows=tuple(rows), corrections=tuple(done))

    def _merge(self, links: tuple[Link, ...]) -> Sequence[Row]:
        read = {
            t.source.location for document in self.documents.values() for t in document.tellings
        }
        if not (known := [link for link in links if read.issuperset(link[2:])]):
            return self.uncorrected.rows
        pins = Grouping(known, self.uncorrected.rows).pins
        return merged([*self.documents.values()], pins=pins).rows

    def _with_names(self, pin: PlacedPin) -> PlacedPin:
        try:
            doc = self._name(pin.doc, pin.source, pin.source_spot)
            other = pin.target_doc and self._name(pin.target_doc, pin.target, pin.target_spot)
        except TempreError as error:
            return replace(pin, fault=str(error))
        return replace(pin, doc=doc, target_doc="" if other == doc else other, fault="")

    def _name(self, given: str, end: str, spot: Spot | None) -> str:
        """A document's name, or its id. A namesake that is added gives both their whole paths."""
        if given in self.documents:
            return given
        names = [
            name
            for name, document in self.documents.items()
            if given in ("", document.prediction.id)
            or f"/{name}".endswith(f"/{given}")
            or given.endswith(f"/{name}")
        ]
        if len(names) > 1 and spot and spot.quote:
            names = [name for name in names if self._has(name, end, spot)] or names
        if len(names) != 1:
            fault = "Several documents fit" if names else f"No document is named {given!r}"
            raise TempreError(f'{fault}. Give "doc" as one of {some_of(names or self.documents)}.')
        return names[0]

    def _has(self, name: str, end: str, spot: Spot) -> bool:
        try:
            return bool(span_in(self._given(name), end, spot))
        except TempreError:
            return False

    def _given(self, name: str) -> Document:
        document = self.documents[name]
        return with_marked_events(document.given or Document(name, document.prediction.text))

    def _score(self, name: str, plain: tuple[Pair, ...]) -> Scored:
        given = replace(self._given(name), pins=plain)
        return self._pipeline().scored_again(given, self.documents[name].prediction.reading)

    def _attempt(self, name: str, pins: Sequence[PlacedPin]) -> ReadDocument | TempreError:
        given = self._given(name)
        given = replace(given, pins=(*given.pins, *pins))
        try:
            scored = self._scored(name, tuple(without_corrections(given).pins))
            prediction = self._pipeline().finished(given, scored, tells=False)
        except TempreError as error:
            return error
        return replace(self.documents[name], prediction=prediction)

    def _decode(self, name: str, pins: Pins) -> tuple[ReadDocument, Pins]:
        """Of corrections that cannot all hold, the last is set aside, and the others apply."""
        kept, done = list(range(len(pins))), list(pins)

        def attempt(count: int) -> ReadDocument | TempreError:
            return self._attempt(name, [pins[place] for place in kept[:count]])

        while isinstance(outcome := attempt(len(kept)), TempreError):
            if not kept:
                raise outcome
            fails = bisect_left(
                range(1, len(kept)), True, key=lambda n: isinstance(attempt(n), TempreError)
            )
            error = attempt(fails + 1) if fails + 1 < len(kept) else outcome
            done[kept[fails]] = replace(pins[kept[fails]], fault=_in_words(str(error)))
            del kept[fails]
        corrections = outcome.prediction.corrections
        for place, pin in zip(kept, corrections[len(corrections) - len(kept) :], strict=True):
            span = pin.source_spot and pin.source_spot.span
            silent = span and silent_at(outcome.prediction.document.parts, span[0])
            fault = "Headers, signatures and the like give no rows." if silent else ""
            done[place] = replace(pin, fault=pin.fault or fault)
        return outcome, tuple(done)

    def _links(self, pins: list[PlacedPin], documents: dict[str, ReadDocument]) -> list[Link]:
        """The corrections that are about two rows. Those across documents are located in place."""
        links = []
        for place, pin in enumerate(pins):
            label = spelled(pin.label or "")
            if pin.target_doc and not pin.fault:
                pin = pins[place] = self._across(pin, label)
            if pin.fault or label not in LINKS:
                continue
            source = _told_at(documents[pin.doc], pin.source_spot)
            target = _told_at(documents[pin.target_doc or pin.doc], pin.target_spot)
            if source and target:
                links.append(Link(place, label, source, target))
            elif pin.target_doc and not (
                (source or _told_at(self.documents[pin.doc], pin.source_spot))
                and (target or _told_at(self.documents[pin.target_doc], pin.target_spot))
            ):
                # One whose row the user has removed only lies idle.
                pins[place] = replace(pin, fault="Its words are no event now. Add their row.")
        return links

    def _across(self, pin: PlacedPin, label: str) -> PlacedPin:
        if label not in LINKS:
            return replace(pin, fault=f"Between documents, write one of {', '.join(LINKS)}.")
        spots = []
        ends = (pin.doc, pin.source, pin.source_spot), (pin.target_doc, pin.target, pin.target_spot)
        for name, end, spot in ends:
            prediction = self.documents[name].prediction
            try:
                span = span_in(prediction.document, end, spot) or lookup_of(prediction).spans.get(
                    end
                )
            except TempreError as error:
                return replace(pin, fault=str(error))
            if not span:
                return replace(pin, fault=f"{end!r:.60} is no event, and no words of {name}.")
            spots.append(spot_at(prediction.text, span))
        return replace(versioned(pin), source_spot=spots[0], target_spot=spots[1])


def _told_at(document: ReadDocument, spot: Spot | None) -> Location | None:
    if not spot or not spot.span:
        return None
    start, end = spot.span
    there = [
        t.source.location
        for t in document.tellings
        if t.source.start < end and start < t.source.end
    ]
    exact = [told for told in there if told[1:] == spot.span]
    return (exact or there)[0] if exact or len(there) == 1 else None


def _in_words(message: str) -> str:
    """A chronology shows no ids and no labels."""
    if not message.startswith("these pins cannot all hold"):
        return message[:1].upper() + message[1:]
    message = re.sub(r'\b[et]\d+ (?=")', "", message).replace("IS_INCLUDED", "in")
    message = re.sub(r"\b(BEFORE|AFTER|SIMULTANEOUS|INCLUDES)\b", lambda m: spoken(m[0]), message)
    return message.replace("these pins", "These corrections", 1)
