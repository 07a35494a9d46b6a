"""What the formats of annotation tools share: labelled spans, and ways of counting offsets."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from tempre.errors import TempreError

EVENT, TIME = "EVENT", "TIMEX3"
_TIME_LABELS = {TIME, "TIMEX", "TIME", "DATE", "DURATION", "SET"}
# Each as whether a character beyond 16 bits counts two, and whether CRLF counts one.
CODE_POINTS_FIRST = ((False, False), (True, False), (False, True), (True, True))
UTF_16_FIRST = ((True, False), (False, False), (True, True), (False, True))


class Span(NamedTuple):
    """`words` and a time's `value` are given only by some tools."""

    id: object
    start: int
    end: int
    label: str
    words: str | None = None
    value: str | None = None


def counted(text: str, utf_16: bool, short_line_ends: bool = False) -> list[int]:
    """The offset that a tool gives each character, and the end."""
    widths = [1 + (utf_16 and ord(character) > 0xFFFF) for character in text]
    for found in re.finditer("\r\n", text) if short_line_ends else ():
        widths[found.start()] = 0
    return [0, *accumulate(widths)]


def mentions(
    text: str, spans: Sequence[Span], countings: Sequence[tuple[bool, bool]]
) -> dict[str, list[dict[str, Any]]]:
    """A row's `events` and `times`. Offsets are counted the first way that fits the most spans."""
    spans = [span._replace(start=_whole(span.start), end=_whole(span.end)) for span in spans]
    readings = [_moved(text, spans, counted(text, *way)) for way in countings]
    found: dict[str, list[dict[str, Any]]] = {"events": [], "times": []}
    for span in max(readings, key=lambda own: sum(map(_fits(text), own))):
        words = text[span.start : span.end]
        own = {"id": span.id, "start": span.start, "end": span.end}
        if span.words is not None:
            own["text"] = words if _fits(text)(span) else span.words
        # A click often takes a space along.
        if words.strip() and own.get("text", words) == words:
            own["start"] = span.start + len(words) - len(words.lstrip())
            own["end"] = span.start + len(words.rstrip())
            own |= {"text": words.strip()} if span.words is not None else {}
        if span.label.upper() in _TIME_LABELS:
            found["times"].append(own | ({"value": span.value} if span.value else {}))
        else:
            found["events"].append(
                own | ({"label": span.label} if span.label.upper() != EVENT else {})
            )
    return found


def _whole(offset: object) -> int:
    """Also as a data frame saves it: 4.0, or "4"."""
    if not (found := re.fullmatch(r"(-?\d{1,12})(?:\.0)?", str(offset))):
        raise TempreError("A span's start or end is no whole number. Export the file again.")
    return int(found[1])


def _moved(text: str, spans: Sequence[Span], offsets: list[int]) -> list[Span]:
    return [
        s._replace(start=bisect_left(offsets, s.start), end=bisect_left(offsets, s.end))
        for s in spans
    ]


def _fits(text: str) -> Callable[[Span], bool]:
    def fits(span: Span) -> bool:
        words = text[span.start : span.end]
        if span.words is not None:
            return words.split() == span.words.replace("\\n", " ").split() or words == span.words
        edges = (text[max(edge - 1, 0) : edge + 1] for edge in (span.start, span.end))
        whole = not any(len(around) == 2 and around.isalnum() for around in edges)
        return whole and words == words.strip() and span.end <= len(text)

    return fits
