"""Applying a user's corrections to a text that has been read. No model is needed for that."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from tempre.errors import TempreError
from tempre.output.prediction import Prediction
from tempre.output.statements import quote_span, statement, who_and_what
from tempre.prediction import locating
from tempre.prediction.pairing import MOST_FULLY_PAIRED
from tempre.prediction.silencing import without_events
from tempre.prediction.stages import Scored
from tempre.scoring.reader_scorer import scores_of_order
from tempre.temporal.schemes import Scheme, spelled
from tempre.text.documents import Document, Mention, Pair, both_ways, free_ids, in_text
from tempre.text.inline_marks import into_marked, out_of_marked
from tempre.text.pins import EDITS, PlacedPin, Spot, pin_name, placed, versioned
from tempre.text.quotes import one_line, quote_at, quoted_span
from tempre.text.readings import STATUSES, Reading, Span

log = logging.getLogger(__name__)

_STATUS_WORDS = {"planned": "plan", "did not happen": "not", **{name: name for name in STATUSES}}


def is_correction(pin: Pair) -> bool:
    """False for a plain pin, whose faults fail its document. A correction's are only reported."""
    pin = placed(pin)
    quoted = any(spot and spot.quote for spot in (pin.source_spot, pin.target_spot))
    return quoted or bool(pin.target_doc) or spelled(pin.label or "") in EDITS


def without_corrections(document: Document) -> Document:
    plain = tuple(pin for pin in document.pins if not is_correction(pin))
    return replace(document, pins=plain) if len(plain) < len(document.pins) else document


def span_in(document: Document, name: str, spot: Spot | None) -> Span | None:
    """What an end names, in a document as it was given. None for a date or an unknown name."""
    if spot and spot.quote:
        return quoted_span(document.text, spot.quote, spot.words or name, spot.span)
    return locating.span_of(document, name, spot)


def spot_at(text: str, span: Span) -> Spot:
    return Spot(span, one_line(text[slice(*span)]), quote_at(text, span))


def note_unfit(corrections: Sequence[PlacedPin]) -> None:
    for pin in (pin for pin in corrections if pin.fault):
        log.warning("The correction %s is not applied. %s", pin_name(pin), pin.fault)


@dataclass(frozen=True)
class Corrected:
    """What is left to decode, and what `finish` adds to the result.

    `corrections` are the given document's pins in their order, each with its quotes or its fault.
    """

    scored: Scored
    corrections: Sequence[PlacedPin]
    changes: Mapping[str, Mapping[str, Any]]
    wordings: Mapping[str, Mapping[str, str]]

    def finish(self, prediction: Prediction) -> Prediction:
        if not self.corrections:
            return prediction
        # A scorer's reading is only made when it has decoded.
        events = [replace(e, **self.changes.get(e.id, {})) for e in prediction.reading.events]
        prediction = replace(prediction, reading=replace(prediction.reading, events=events))
        wordings = {}
        for name, given in self.wordings.items():
            who, what = who_and_what(prediction, name)
            said = statement(prediction, name) or prediction.event_text(name)
            # The statement has helpers that `what` may lack, as in "She was admitted".
            if who and said.casefold().startswith(who.casefold()):
                what = said[len(who) :].strip()
            what = what or said
            wordings[name] = given.get("who", who), given.get("what", what)
        return replace(
            prediction,
            preferred=[name for name in prediction.preferred if name not in self.scored.retellings],
            corrections=tuple(self.corrections),
            wordings=wordings,
        )


def corrected(given: Document, scored: Scored, scheme: Scheme) -> Corrected:
    """`scored` was made of the document without its corrections. They apply in their order."""
    if not given.pins:
        return Corrected(scored, (), {}, {})
    editor, plain, corrections = _Editor(given, scored), iter(scored.document.pins), []
    for pin in (replace(placed(pin), fault="") for pin in given.pins):
        if not is_correction(pin):
            corrections.append(editor.keep(pin, next(plain)))
            continue
        try:
            corrections.append(editor.apply(pin))
        except TempreError as error:
            corrections.append(replace(pin, fault=str(error)))
    wordings = {name: words for name, words in editor.wordings.items() if name in editor.events}
    return Corrected(editor.result(scheme), corrections, editor.changes, wordings)


class _End(NamedTuple):
    """`span` is in the text without its marks, and `name` an id, a date, or empty for new words."""

    name: str
    span: Span | None


class _Editor:
    def __init__(self, given: Document, scored: Scored) -> None:
        self.given, self.scored, document = given, scored, scored.document
        self.events = {e.id: Reading.Event(e.id, e.start, e.end) for e in document.events}
        self.events |= {event.id: event for event in scored.reading.events}
        self.removed: dict[str, Reading.Event] = {}
        self.changes: dict[str, dict[str, Any]] = {}
        self.wordings: dict[str, dict[str, str]] = {}
        self.undated: set[str] = set()
        self.unlisted = set(scored.retellings)
        self.pins: list[Pair] = []
        self.new_ids = free_ids(document, "e")
        has_marks = given.text != document.text
        self.marked = into_marked(given.text) if has_marks else lambda start, end: (start, end)
        self.unmarked = out_of_marked(given.text) if has_marks else lambda start, end: (start, end)

    def keep(self, pin: PlacedPin, as_read: Pair) -> PlacedPin:
        """A plain pin gains quotes, and so no longer depends on one model's ids."""
        document, known = self.scored.document, self.events | self.removed
        events = [Mention(event.id, event.start, event.end) for event in known.values()]
        alone = Document(document.id, document.text, events, times=document.times, pins=[as_read])
        alone = locating.with_pins_located(alone, ids_hold=not self.scored.reading.events)
        for added in alone.events[len(known) :]:
            self.events[added.id] = Reading.Event(added.id, added.start, added.end)
        self.pins.append(located := alone.pins[0])
        ends = [self._end(name, None, by_words=False) for name in (located.source, located.target)]
        return self._quoted(versioned(pin), *ends)

    def apply(self, pin: PlacedPin) -> PlacedPin:
        if pin.target_doc:
            raise TempreError("It joins two documents, which only a chronology does.")
        label, words = spelled(pin.label or ""), one_line(pin.target)
        ends = [self._end(pin.source, pin.source_spot)]
        if label not in EDITS or label in ("MERGE", "SPLIT"):
            ends.append(self._end(pin.target, pin.target_spot))
        self._check(label, words, ends)
        names = [end.name or self._add(end) for end in ends]
        if label not in EDITS:
            self.pins.append(PlacedPin(names[0], names[1], pin.label, pin.kind, pin.place))
        elif label == "ADD" and not ends[0].name:
            self._change(names[0], what=ends[0].span)
        elif label == "REMOVE":
            self._remove(names[0])
        elif label == "MERGE":
            self._merge(*names)
        elif label == "SPLIT":
            self._split(*names)
        elif label == "STATUS":
            self._change(names[0], status=_STATUS_WORDS[words.casefold()])
        elif label == "UNDATED":
            self.undated.add(names[0])
            self._change(names[0], when={})
        elif label in ("WHO", "WHAT"):
            self._reword(names[0], label.lower(), words)
        return self._quoted(pin, *ends)

    def _check(self, label: str, words: str, ends: Sequence[_End]) -> None:
        for end in ends if label in EDITS else ():
            if not end.span:
                raise TempreError(f"{end.name!r:.60} is no event, and no words of the text.")
            if end.name and end.name not in self.events:
                raise TempreError(f"{end.name} is a time, or an event that was removed.")
        if label == "REMOVE" and not ends[0].name:
            raise TempreError("These words are no event, so there is nothing to remove.")
        if label == "STATUS" and words.casefold() not in _STATUS_WORDS:
            raise TempreError(f"{words!r:.60} is none of {', '.join(STATUSES)}. Write one.")
        if label == "WHAT" and not words:
            raise TempreError("It gives no words. Write them as its target.")

    def _end(self, name: str, spot: Spot | None, by_words: bool = True) -> _End:
        times = {time.id: time for time in self.scored.document.times if in_text(time)}
        if not spot and (known := (times | self.removed | self.events).get(name)):
            return _End(name, (known.start, known.end))
        if not by_words:
            return _End(name, None)
        spans = (self.marked(event.start, event.end) for event in self.events.values())
        events = [Mention(name, *span) for name, span in zip(self.events, spans, strict=True)]
        if not (found := span_in(Document("", self.given.text, events), name, spot)):
            return _End(name, None)
        start, end = span = self.unmarked(*found)
        for time in times.values():
            # Only a plain pin can have named a time.
            if (time.start, time.end) == span and name == time.id:
                return _End(time.id, span)
        there = [e for e in self.events.values() if e.start < end and start < e.end]
        there = [e for e in there if (e.start, e.end) == span][:1] or there
        if len(there) > 1:
            words = '" and "'.join(self.scored.document.text[e.start : e.end] for e in there[:2])
            raise TempreError(f'These words hold the events "{words}". Choose fewer words.')
        return _End(there[0].id if there else "", span)

    def _quoted(self, pin: PlacedPin, *ends: _End) -> PlacedPin:
        for key, end in zip(("source", "target"), ends, strict=False):
            if end.span:
                spot = spot_at(self.given.text, self.marked(*end.span))
                is_time = end.name and end.name not in self.events | self.removed
                named: dict[str, Any] = {key: end.name if is_time else spot.words}
                named[f"{key}_spot"] = spot
                pin = replace(pin, **named)
        return pin

    def _add(self, end: _End) -> str:
        name = next(name for name in self.new_ids if name not in self.events | self.removed)
        self.events[name] = Reading.Event(name, *end.span or (0, 0))
        return name

    def _change(self, name: str, **fields: Any) -> None:
        self.events[name] = replace(self.events[name], **fields)
        self.changes.setdefault(name, {}).update(fields)

    def _firsts(self) -> dict[str, str]:
        return Reading([*self.events.values(), *self.removed.values()]).first_tellings()

    def _remove(self, name: str) -> None:
        self.removed[name] = self.events.pop(name)

    def _merge(self, source: str, target: str) -> None:
        firsts = self._firsts()
        if firsts[source] != firsts[target]:
            self._regroup(source, firsts[target])
        self.unlisted |= {source, target, firsts[source]}

    def _split(self, source: str, target: str) -> None:
        firsts = self._firsts()
        if firsts[source] == firsts[target] and source != target:
            self._regroup(source, target if firsts[source] == source else firsts[source])
            self._change(source, retells=None)

    def _regroup(self, member: str, first: str) -> None:
        """All tellings of the member's happening then retell `first`."""
        firsts = self._firsts()
        for name in (name for name in firsts if firsts[name] == firsts[member]):
            retells = None if name == first else first
            if name in self.removed:
                self.removed[name] = replace(self.removed[name], retells=retells)
            else:
                self._change(name, retells=retells)

    def _reword(self, name: str, part: str, words: str) -> None:
        """Words of its own sentence also go into the reading, for a reader to learn from."""
        self.wordings.setdefault(name, {})[part] = words
        event, text = self.events[name], self.scored.document.text
        first, last = quote_span(text, event.start, event.end, reach=1_000)
        spans = [(a + first, b + first) for a, b in locating.occurrences(text[first:last], words)]
        if part == "what":
            spans = [span for span in spans if span[0] <= event.start and event.end <= span[1]]
        if spans or not words:
            nearest = min(spans, key=lambda span: abs(span[1] - event.start), default=None)
            self._change(name, **{part: nearest})

    def result(self, scheme: Scheme) -> Scored:
        scored, document = self.scored, self.scored.document
        whole = replace(scored.reading, events=[*self.events.values(), *self.removed.values()])
        reading = without_events(_counted_past(whole, self.removed), self.removed.keys())
        firsts = reading.first_tellings()
        for event in (event for event in reading.events if event.id in self.changes):
            if "retells" in self.changes[event.id]:
                self.changes[event.id]["retells"] = event.retells
        retellings = {n: first for n, first in firsts.items() if n != first and n in self.unlisted}
        mentions = {event.id: event for event in document.events}
        gone = self.removed.keys() | retellings.keys()
        # A scorer dates an event by its pairs with times.
        timeless = self.undated if not scored.reading.events else set()

        def stays(pair: Pair) -> bool:
            dates = pair.target not in mentions, pair.source not in mentions
            unwanted = compress((pair.source, pair.target), dates)
            return gone.isdisjoint((pair.source, pair.target)) and timeless.isdisjoint(unwanted)

        variables = both_ways(document, scheme).pairs if scored.mirrored else document.pairs
        scores = scored.scores[[*map(stays, variables)]]
        pairs, new = [*filter(stays, document.pairs)], self._new_pairs(retellings)
        if new:
            scores = np.concatenate([scores, scores_of_order(reading, new)])
        events = [mentions.get(e.id) or Mention(e.id, e.start, e.end) for e in self.events.values()]
        document = replace(
            document,
            events=tuple(events),
            pairs=(*pairs, *new),
            pins=tuple(p for p in self.pins if self.removed.keys().isdisjoint(p.key[1:])),
        )
        return replace(
            scored, document=document, reading=reading, retellings=retellings, scores=scores
        )

    def _new_pairs(self, retellings: Mapping[str, str]) -> list[Pair]:
        """For events that were not listed before, so that their dates order them."""
        listed = sorted(self.events.keys() - retellings.keys(), key=lambda n: self.events[n].start)
        if self.scored.paired or not self.scored.reading.events or len(listed) > MOST_FULLY_PAIRED:
            return []
        old = {event.id for event in self.scored.reading.events} - self.scored.retellings.keys()
        pairs = (Pair(a, b) for n, a in enumerate(listed) for b in listed[n + 1 :])
        fresh = not old.issuperset(listed)
        return [p for p in pairs if not {p.source, p.target} <= old] if fresh else []


def _counted_past(reading: Reading, removed: Mapping[str, Reading.Event]) -> Reading:
    """What was counted from a removed event is counted from its stated time, and keeps its date."""
    firsts, times = reading.first_tellings(), {time.id for time in reading.times}
    left = {first for name, first in firsts.items() if name not in removed}
    stated: dict[str, tuple[float, str]] = {}
    for event in (event for event in removed.values() if firsts[event.id] not in left):
        with suppress(ValueError):
            best = max((chance, name) for name, chance in event.when.items() if name in times)
            stated[firsts[event.id]] = max(best, stated.get(firsts[event.id], best))
    counted = []
    for time in reading.times:
        origin: dict[str, float] = {}
        for name, chance in time.origin.items():
            share, name = stated.get(firsts.get(name, ""), (1.0, name))
            if name != time.id:
                origin[name] = origin.get(name, 0) + share * chance
        counted.append(replace(time, origin=origin))
    return replace(reading, times=counted)
