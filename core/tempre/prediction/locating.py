"""Finding the events that pins name by their words or offsets, or by an earlier run's ids."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from tempre.errors import TempreError, some_of
from tempre.text.documents import Document, Mention, Pair, free_ids, in_text
from tempre.text.pins import PlacedPin, Spot, UnversionedPin, pin_fault, pin_name
from tempre.text.readings import DAY_OF_WRITING, Span

log = logging.getLogger(__name__)

_DETECTED_ID = re.compile(r"e\d+")
_ID_OR_DATE = re.compile(r"^[et]\d+$|(?<![a-z\d])\d{4}", re.IGNORECASE)


def with_pins_located(document: Document, ids_hold: bool = True) -> Document:
    """Each end is then an id or a date. Words that are no event yet become one.

    In a file without a format, an id goes before a spot if `ids_hold`: if it has always meant the
    same event.
    """
    pins = []
    for pin in document.pins:
        spots = (pin.source_spot, pin.target_spot) if isinstance(pin, PlacedPin) else (None, None)
        ends = []
        for name, spot in zip((pin.source, pin.target), spots, strict=True):
            if spot and ids_hold and _goes_by_id(document, pin, name, spot):
                ends.append(name)
                continue
            try:
                span = span_of(document, name, spot)
                mention = span and _mention_at(document, span)
            except TempreError as error:
                raise pin_fault(pin, str(error)) from None
            if span and not mention:
                mention = Mention(next(free_ids(document, "e")), *span)
                document = replace(document, events=(*document.events, mention))
                log.warning(
                    '%s: the pin %s adds the event %s "%s".',
                    *(document.id, pin_name(pin), mention.id, _words(document, span)),
                )
            ends.append(mention.id if mention else name)
        pin = replace(pin, source=ends[0], target=ends[1])
        if isinstance(pin, PlacedPin):
            pin = replace(pin, source_spot=None, target_spot=None)
        pins.append(pin)
    return replace(document, pins=tuple(pins)) if pins != [*document.pins] else document


def span_of(document: Document, name: str, spot: Spot | None) -> Span | None:
    return _at_spot(document, name, spot) if spot else _at_words(document, name)


def has_former_ids(document: Document) -> bool:
    """Whether a pin has an id of a detected event, from a file that does not say of which run."""
    return any(
        _DETECTED_ID.fullmatch(name) and not spot
        for pin in document.pins
        if isinstance(pin, UnversionedPin)
        for name, spot in ((pin.source, pin.source_spot), (pin.target, pin.target_spot))
    )


def with_former_ids(document: Document, former: Sequence[Mention], run: str) -> Document:
    """Such ids are those of the `former` events, which `run` finds in the text."""
    spans = {event.id: (event.start, event.end) for event in former}
    current = {event.id: event for event in document.events}
    renumbered: dict[str, None] = {}

    def spot_of(pin: Pair, name: str) -> Spot | None:
        if not _DETECTED_ID.fullmatch(name):
            return None
        if name not in spans:
            raise pin_fault(pin, f"{run} has no event {name} here. {_HOW_TO_MEAN_THESE}")
        if (namesake := current.get(name)) is None or not _overlap(namesake, spans[name]):
            other = f', not "{document.event_text(name)}"' if namesake else ""
            renumbered[f'{name} is "{_words(document, spans[name])}"{other}'] = None
        return Spot(spans[name])

    pins = [
        replace(
            pin,
            source_spot=pin.source_spot or spot_of(pin, pin.source),
            target_spot=pin.target_spot or spot_of(pin, pin.target),
        )
        if isinstance(pin, UnversionedPin)
        else pin
        for pin in document.pins
    ]
    if renumbered:
        log.warning(
            "%s: the pins give no format, so their ids are those of %s: %s. %s",
            *(document.id, run, "; ".join(renumbered), _HOW_TO_MEAN_THESE),
        )
    return replace(document, pins=tuple(pins))


_HOW_TO_MEAN_THESE = (
    "To mean an event of this timeline, write its words in place of its id, or give a file of pins "
    "the column format, with the value 2."
)


def _goes_by_id(document: Document, pin: Pair, name: str, spot: Spot) -> bool:
    event = next((event for event in document.events if event.id == name), None)
    if not (event and isinstance(pin, UnversionedPin)):
        return False
    spans = [spot.span] if spot.span else occurrences(document.text, spot.words or "")
    if not any(_overlap(event, span) for span in spans):
        log.warning(
            '%s: in the pin %s, %s is "%s", though the row has other words or offsets. To go by '
            "those, leave out the id.",
            *(document.id, pin_name(pin), name, document.event_text(name)),
        )
    return True


def _at_spot(document: Document, name: str, spot: Spot) -> Span:
    """Offsets decide. Without them the words do, and among equal words the id."""
    if spot.span:
        start, end = spot.span
        if not 0 <= start < end <= len(document.text) or document.text[start:end].isspace():
            raise TempreError(f"{start} to {end} is no word of the text. Correct the offsets.")
        found = _words(document, spot.span)
        if spot.words and found.casefold() != " ".join(spot.words.split()).casefold():
            raise TempreError(
                f"From {start} to {end} the text has {found!r:.60} and not {spot.words!r:.60}. If "
                "the text was edited, remove the offsets, and the words will be looked for."
            )
        return spot.span
    for event in document.events:
        if event.id == name and (event.start, event.end) in occurrences(
            document.text, spot.words or ""
        ):
            return event.start, event.end
    if span := _only_occurrence(document, spot.words or ""):
        return span
    raise TempreError(f"The text does not have the words {spot.words!r:.60}. Correct them.")


def _at_words(document: Document, name: str) -> Span | None:
    """None for an id or a date, and for words that the text lacks."""
    ids = {DAY_OF_WRITING, *(mention.id for mention in (*document.events, *document.times))}
    return None if name in ids or _ID_OR_DATE.search(name) else _only_occurrence(document, name)


def _only_occurrence(document: Document, written: str) -> Span | None:
    """`fell#2` is the second "fell" of the text."""
    numbered = re.fullmatch(r"(.+?)\s*#(\d+)", written, re.DOTALL)
    words = numbered[1] if numbered else written
    spans = occurrences(document.text, words)
    if numbered and spans:
        if not 0 < int(numbered[2]) <= len(spans):
            raise TempreError(f"The text has {words!r:.60} only {len(spans)} times. Count again.")
        return spans[int(numbered[2]) - 1]
    of_events = [span for span in spans if any(_overlap(e, span) for e in document.events)]
    if len(candidates := of_events or spans) > 1:
        choices = (f"{words}#{spans.index(span) + 1} at offset {span[0]}" for span in candidates)
        raise TempreError(f"{words!r:.60} stands several times. Write one of {some_of(choices)}.")
    return candidates[0] if candidates else None


def occurrences(text: str, words: str) -> list[Span]:
    if not (parts := words.strip('"\u201c\u201d').split()):
        return []
    pattern = r"(?<!\w)" + r"\s+".join(map(re.escape, parts)) + r"(?!\w)"
    return [found.span() for found in re.finditer(pattern, text, re.IGNORECASE)]


def _mention_at(document: Document, span: Span) -> Mention | None:
    """The event there, or else the time."""
    times = [time for time in document.times if in_text(time)]
    for mention in (*document.events, *times):
        if (mention.start, mention.end) == span:
            return mention
    found = [event for event in document.events if _overlap(event, span)]
    found = found or [time for time in times if _overlap(time, span)]
    if len(found) > 1:
        names = some_of(f'"{document.event_text(mention.id)}"' for mention in found)
        raise TempreError(f"{_words(document, span)!r:.60} takes in {names}. Name one of them.")
    return found[0] if found else None


def _overlap(mention: Mention, span: Span) -> bool:
    return mention.start < span[1] and span[0] < mention.end


def _words(document: Document, span: Span) -> str:
    return " ".join(document.text[slice(*span)].split())
