"""The TimeTagger interface, and giving a document its times."""

from abc import abstractmethod
from collections.abc import Iterable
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
    """The document with its time expressions, unless it has some already."""
    if any(time.end for time in document.times):
        return document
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
    return with_times(document, [*document.times, *times])
