"""A prediction as annotation tools take it."""

import re
from collections.abc import Sequence
from typing import Any

from tempre.data.formats.annotations import EVENT, TIME
from tempre.data.formats.corpus_header import header_of
from tempre.data.formats.notes import DATED
from tempre.output.labelled_text import LabelledText, Relation, lookup_of
from tempre.output.ordering import drawn_relations
from tempre.output.reasons import basis_words, date_words
from tempre.text.documents import Mention

# Nobody can correct more arrows than this.
MOST_RELATIONS = 300
_TRIMMED = re.compile(r"\w(?:.*\w)?", re.DOTALL)


def spans(prediction: LabelledText) -> list[tuple[Mention, str]]:
    times = [(time, TIME) for time in prediction.times if time.end]
    return [*((event, EVENT) for event in prediction.events), *times]


def relations(prediction: LabelledText) -> list[Relation]:
    """All of them, or if they are too many those that a picture has, and each event's date."""
    few = len(prediction.relations) <= MOST_RELATIONS
    anchors = prediction.anchors
    dates = [r for r in prediction.time_relations if anchors.get(r.source) == r.target]
    in_text = [r for r in dates if prediction.document.event(r.target).end]
    return [*(prediction.relations if few else drawn_relations(prediction)[0]), *in_text]


def metadata(prediction: LabelledText) -> dict[str, Any]:
    """Keys that the tool passes through to its export.

    Every document has them all, since doccano fills a gap with a NaN that it then cannot store.
    """
    return {"doc": prediction.id, "date": prediction.date or "", **header_of(prediction.scheme, "")}


def time_attributes(mention: Mention, label: str) -> dict[str, str]:
    keys = ("type", "value") if label == TIME else ()
    return {key: value for key in keys if (value := mention.attributes.get(key))}


def date_note(prediction: LabelledText, name: str) -> str:
    """An event's date, its basis and its words, as one part of a note. A time has none."""
    if name not in lookup_of(prediction).events or not (date := date_words(prediction, name)):
        return ""
    words = basis_words(prediction, name)
    note = f"{DATED}{date}, {lookup_of(prediction).basis_of(name)}{f': {words}' * bool(words)}"
    return note.replace(";", ",")


def apart(
    text: str, events: Sequence[Mention], times: Sequence[Mention]
) -> dict[str, tuple[int, int] | None]:
    """For a format whose spans may not overlap: by id, the longest free piece of each that must
    give way, or None if it has none. A time gives way to an event, and a span to a shorter one."""
    taken, pieces = bytearray(len(text)), dict[str, tuple[int, int] | None]()
    for mentions in (events, times):
        for mention in sorted(mentions, key=lambda mention: mention.end - mention.start):
            piece: tuple[int, int] | None = mention.start, mention.end
            if any(taken[mention.start : mention.end]):
                runs = re.compile(b"\0+").finditer(taken, mention.start, mention.end)
                words = (_TRIMMED.search(text, *run.span()) for run in runs)
                longest = max(filter(None, words), key=lambda found: len(found[0]), default=None)
                piece = pieces[mention.id] = longest.span() if longest else None
            if piece:
                taken[slice(*piece)] = b"\1" * (piece[1] - piece[0])
    return pieces
