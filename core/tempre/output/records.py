"""A record for each event."""

from typing import Any

from tempre.output.labelled_text import LabelledText
from tempre.text.inline_marks import without_marks

COLUMNS = (
    *("doc", "position", "first_place", "last_place", "id", "text", "start", "end", "sentence"),
    *("date", "earliest", "latest", "confidence", "tense", "polarity", "hypothetical"),
)


def event_records(prediction: LabelledText) -> list[dict[str, Any]]:
    document, places = prediction.document, prediction.ordering.places
    read, positions = without_marks(document), {name: n for n, name in enumerate(places, start=1)}
    records = []
    for name in dict.fromkeys([*places, *(event.id for event in document.events)]):
        event, sentence = document.event(name), read.sentences[read.sentence_of(name)]
        words = read.text[read.tokens[sentence[0]].start : read.tokens[sentence[-1]].end]
        belief = prediction.confidence.get(name)
        values = (
            *(document.id, positions.get(name), *places.get(name, (None, None))),
            *(name, document.event_text(name), event.start, event.end, " ".join(words.split())),
            *(stated_date(prediction, name), *prediction.days.get(name, (None, None))),
            None if belief is None else round(belief, 4),
            *(event.attributes.get(key) for key in ("tense", "polarity")),
            event.attributes.get("hypothetical") == "true",
        )
        records.append(dict(zip(COLUMNS, values, strict=True)))
    return records


def stated_date(prediction: LabelledText, event_id: str) -> str | None:
    """The value of the time that the event lies in."""
    time = prediction.anchors.get(event_id)
    return time and prediction.document.event(time).attributes.get("value")
