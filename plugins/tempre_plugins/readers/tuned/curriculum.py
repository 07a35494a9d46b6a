"""All that the reader learns from: readings, texts made of them, and other corpora's order."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from random import Random

import tempre
from tempre_plugins.readers.tuned.layouts import laid_out
from tempre_plugins.readers.tuned.lessons import HEADS, Lesson
from tempre_plugins.readers.tuned.redating import redated, wrapped
from tempre_plugins.readers.tuned.words import times_in_text

TAGGER = "english-rules"
WRAPPED_SHARE = 0.1


def lessons_of(
    documents: Iterable[tempre.Document],
    context: tempre.Context,
    layouts: float = 0.0,
    swaps: float = 0.0,
) -> Iterator[Lesson]:
    """Chance is seeded by each text, so that every run finds the made texts in the cache."""
    tagger = context.tagger or tempre.load_plugin("tagger", TAGGER)
    of_other_corpora = {document.id for document in context.also}
    for document in documents:
        if not document.text.strip():
            continue
        if (reading := context.readings.get(document.id)) is None:
            lesson = Lesson.of_pairs(_tagged(document, tagger), document.id not in of_other_corpora)
            if lesson.reading.order:
                yield lesson
            continue
        random = Random(document.text)
        draws = [random.random() for _ in range(3)]
        wraps = layouts and draws[0] < WRAPPED_SHARE
        shown = replace(document, text=wrapped(document.text, random)) if wraps else document
        yield Lesson(_tagged(shown, tagger), reading)
        if draws[1] < layouts and (made := laid_out(document, reading, Random(draws[1]))):
            yield Lesson(_tagged(made[0], tagger), made[1])
        if draws[2] < swaps and (made := redated(document, reading, Random(draws[2]))):
            # Beside the dates' order, it is unknown what such a text tells.
            yield Lesson(_tagged(made[0], tagger), made[1], HEADS - {"told"})


def _tagged(document: tempre.Document, tagger: tempre.TimeTagger) -> tempre.Document:
    """With the times that it would have in reading, and not a corpus's."""
    in_text = times_in_text(document)
    dates = [time for time in document.times if time not in in_text]
    bare = tempre.Document(document.id, document.text, document.events, times=dates)
    found = [
        tempre.Mention(f"tagged-{number}", start, end, {"type": kind, "value": value or ""})
        for number, (start, end, kind, value) in enumerate(tagger.tag(bare))
    ]
    events = {event.id for event in document.events}
    pairs = [pair for pair in document.pairs_of() if {pair.source, pair.target} <= events]
    return replace(bare, times=[*dates, *found], pairs=pairs)
