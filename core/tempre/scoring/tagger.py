"""The TimeTagger interface, and giving a document its times."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from tempre.errors import TempreError
from tempre.plugins.base import Plugin
from tempre.plugins.registry import record_of
from tempre.temporal.periods import TYPES, period_of
from tempre.text.documents import Document, Mention, with_times
from tempre.text.readings import Reading

DEFAULT_TAGGER = "english-rules"


class TimeTagger(Plugin):
    """Finds a text's time expressions, and says what they mean."""

    @dataclass(frozen=True)
    class Meaning:
        """What a time's words mean, whatever they are counted from.

        `value` turns the value of that reference, or None, into the time's own, or None. A value
        is TIMEX3's, or a range such as `1710/1730`, `../1902-03` or `1902/..`. `offset` is the
        signed distance from the reference that the words give, such as `-P2W`. `side` is 1 if
        they put it no earlier than the reference ("later"), and -1 if no later.
        """

        value: Callable[[str | None], str | None]
        offset: str | None = None
        side: int = 0

        def in_context(
            self, events: Sequence[Reading.Event], origin: Sequence[Reading.Event | Reading.Time]
        ) -> "TimeTagger.Meaning":
            """The meaning to use once a reading says what the time is counted from.

            `events` start in the time. `origin` has the mention that it is counted from, and then
            that one's other tellings. For the day of writing it is empty. By default nothing
            changes. A subclass may, for one, put a plan's "Monday" after its reference.
            """
            return self

    @abstractmethod
    def tag(self, document: Document) -> Iterable[tuple[int, int, str, str | None]]:
        """Each expression's start, end, TIMEX3 type and value, such as `(3, 9, "DATE", "2021-03")`.

        Relative ones count from `document.date_at(start)`, which may be None, never from the clock.
        What cannot be resolved has `X`s in its value, or the value None.
        """

    def meanings(self, document: Document, spans: Sequence[tuple[int, int]]) -> Sequence[Meaning]:
        """What the words of each (start, end) mean, also where `tag` finds nothing.

        By default each has the value that `tag` gives there, whatever its reference.
        """
        found = [time for time in self.tag(document) if time[2] in ("DATE", "TIME")]

        def fixed(start: int, end: int) -> TimeTagger.Meaning:
            value = next((time[3] for time in found if time[0] < end and start < time[1]), None)
            return TimeTagger.Meaning(lambda _reference: value)

        return [fixed(*span) for span in spans]


def tagged(document: Document, tagger: TimeTagger) -> Document:
    """The document with its time expressions. If it has some, they only get missing values."""
    if any(time.end and "value" not in time.attributes for time in document.times):
        outside = [time for time in document.times if not time.end]
        found = _found(
            Document(document.id, document.text, times=outside, parts=document.parts), tagger
        )
        return with_times(document, [_completed(time, found) for time in document.times])
    if any(time.end for time in document.times):
        return document
    return with_times(document, [*document.times, *_found(document, tagger)])


def _completed(time: Mention, found: Iterable[Mention]) -> Mention:
    """A value of another type than the time was given would contradict it."""
    if "value" in time.attributes:
        return time
    same = (
        other.attributes for other in found if other.start < time.end and time.start < other.end
    )
    attributes = next(same, {})
    kinds = {attributes.get("type"), time.attributes.get("type")} - {None}
    fits = len(kinds) < 2 or kinds == {"DATE", "TIME"}
    return replace(time, attributes={**time.attributes, **attributes}) if fits else time


def _found(document: Document, tagger: TimeTagger) -> list[Mention]:
    taken = {mention.id for mention in (*document.events, *document.times)}
    names = (name for number in count(1) if (name := f"t{number}") not in taken)
    found, times = list(tagger.tag(document)), []
    try:
        for start, end, kind, value in sorted(found, key=lambda time: time[:2]):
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
