"""The TimeTagger interface, and giving a document its times."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from tempre.errors import TempreError
from tempre.plugins.base import Plugin
from tempre.plugins.registry import record_of
from tempre.temporal.periods import TYPES, period_of
from tempre.text.documents import Document, Mention, with_times

DEFAULT_TAGGER = "english-rules"


class TimeTagger(Plugin):
    """Finds a text's time expressions, and says what they mean."""

    @abstractmethod
    def tag(self, document: Document) -> Iterable[tuple[int, int, str, str | None]]:
        """Each expression's start, end, TIMEX3 type and value, such as `(3, 9, "DATE", "2021-03")`.

        Relative ones count from `document.date`, which may be None, and never from the clock.
        What cannot be resolved has `X`s in its value, or the value None.
        """


def tagged(document: Document, tagger: TimeTagger) -> Document:
    """The document with its time expressions. If it has some, only bare spans get a value."""
    if any(time.end and not time.attributes for time in document.times):
        outside = [time for time in document.times if not time.end]
        found = _found(Document(document.id, document.text, times=outside), tagger)
        return with_times(document, [_completed(time, found) for time in document.times])
    if any(time.end for time in document.times):
        return document
    return with_times(document, [*document.times, *_found(document, tagger)])


def _completed(time: Mention, found: Iterable[Mention]) -> Mention:
    same = (own.attributes for own in found if own.start < time.end and time.start < own.end)
    return replace(time, attributes=time.attributes or next(same, {}))


def _found(document: Document, tagger: TimeTagger) -> list[Mention]:
    taken = {each.id for each in (*document.events, *document.times)}
    names = (name for number in count(1) if (name := f"t{number}") not in taken)
    found, times = list(tagger.tag(document)), []
    try:
        for start, end, kind, value in sorted(found, key=lambda each: each[:2]):
            if kind not in TYPES or not 0 <= start < end <= len(document.text):
                raise TempreError(f"It gave {(start, end, kind, value)}.")
            if value is not None:
                period_of(value)
            attributes = {"type": kind} if value is None else {"type": kind, "value": value}
            times.append(Mention(next(names), int(start), int(end), attributes))
    except (TempreError, TypeError, ValueError) as error:
        raise TempreError(
            f"The tagger {record_of('tagger', tagger)} must give (start, end, type, value) within "
            f"the text, as TIMEX3 writes them. Repair it. ({error})"
        ) from None
    return times
