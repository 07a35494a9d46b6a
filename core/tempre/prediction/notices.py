"""What a reader of a timeline should be told about its text."""

import logging
import re
from itertools import pairwise

from tempre.errors import TempreError, some_of
from tempre.output.labelled_text import LabelledText
from tempre.plugins.base import Plugin
from tempre.plugins.registry import record_of
from tempre.temporal.periods import period_of
from tempre.text.documents import Document
from tempre.text.language import foreign_language
from tempre.text.readings import DAY_OF_WRITING

log = logging.getLogger(__name__)

_NEEDS_A_DATE = (
    'Times such as "Friday" or "20 March" stay unresolved where a document has no date. '
    "Give one with --date."
)
# Words between two dated events, with 1 if they put the first one first and -1 if the second.
_ORDER_WORDS = {
    -1: re.compile(r"\b(?:after|following|having)\b(?!\s+(?:that|which|this)\b)", re.IGNORECASE),
    1: re.compile(
        r"\b(?:before(?!\s+(?:that|this|then)\b)|(?<!since )(?<!by )(?<!before )(?<!until )then"
        r"|afterwards?|subsequently|after (?:that|which))\b",
        re.IGNORECASE,
    ),
}


def check_times(document: Document, used: bool) -> None:
    """A faulty value is an error where values are `used`."""
    for time in document.times:
        try:
            period_of(time.attributes.get("value") or "PXX")
        except TempreError as error:
            if used:
                raise TempreError(
                    f"the time {time.id} at offset {time.start} is faulty. {error}"
                ) from None
            log.warning("%s, time %s: %s", document.id, time.id, error)


def note_unused_reading(document: Document, reader: Plugin | None = None) -> None:
    """As an input, a row of readings is a document like any other, and is read again."""
    has_one = any(event.attributes.keys() & {"who", "what", "when"} for event in document.events)
    if has_one and not (reader and record_of("reader", reader).name == "file"):
        log.warning(
            "%s comes with a reading, of which only the events, the values and the pins are used. "
            "To keep all of it, add --reader file --set reader.path=FILE.",
            document.id,
        )


def note_language(document: Document) -> None:
    if language := foreign_language(document.text):
        log.warning(
            "%s seems to be in %s, and this model reads only English, so its timeline may be "
            "nonsense. Translate it, or use --reader llm.",
            *(document.id, language),
        )


def note_unresolved(document: Document) -> None:
    open_times = (t for t in document.times if t.attributes.get("type") in ("DATE", "TIME"))
    unresolved = (t for t in open_times if t.attributes.get("value", "X")[0] == "X")
    if not document.date and any(not document.date_at(time.start) for time in unresolved):
        log.warning(_NEEDS_A_DATE)


def note_missing_date(prediction: LabelledText) -> None:
    """The same under a reader, which says which times are counted from the day of writing."""
    times = prediction.dates.times.values()
    unresolved = (time for time in times if (time.value or "X")[0] == "X")
    if not prediction.date and any(time.origin == DAY_OF_WRITING for time in unresolved):
        log.warning(_NEEDS_A_DATE)


def note_contradictions(prediction: LabelledText) -> None:
    """Of neighbouring events with dates of their own, those that the wording orders otherwise."""
    document, ranks = prediction.document, {n: r for r, n in enumerate(prediction.ordering.spans)}
    dates = prediction.dates.events
    dated = sorted(
        (name for name in ranks if dates[name].value), key=lambda name: document.event(name).start
    )
    clashes = []
    for first, second in pairwise(dated):
        between = document.text[document.event(first).end : document.event(second).start]
        for time in document.times:
            between = between.replace(document.event_text(time.id) or "\0", "")
        values = {dates[first].value, dates[second].value}
        said = [sign for sign, words in _ORDER_WORDS.items() if words.search(between)]
        one_sentence = not re.search(r"[.!?]\s+[A-Z]|\n\s*\n", between)
        if len(said) == 1 and len(values) == 2 and len(between) < 120:
            applies = one_sentence or (said[0] == 1 and "before" not in between.lower())
            if applies and (ranks[first] < ranks[second]) != (said[0] == 1):
                clashes.append(
                    f'"{document.event_text(first)}" and "{document.event_text(second)}"'
                )
    if clashes:
        log.warning(
            "%s: the dates contradict the wording for %s. The timeline follows the dates.",
            *(document.id, some_of(clashes)),
        )
