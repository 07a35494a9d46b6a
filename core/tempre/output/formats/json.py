"""A line of JSON for each document."""

import json
from typing import Any

from tempre.data.formats.corpus_header import header_of
from tempre.output.formats import Format
from tempre.output.labelled_text import LabelledText, Relation
from tempre.text.documents import Document, Mention, creation_time

DIGITS = 4


def _mention(document: Document, own: Mention, *keys: str) -> dict[str, Any]:
    span = {"id": own.id, "start": own.start, "end": own.end}
    attributes = {key: own.attributes.get(key) for key in keys}
    return {**span, "text": document.text[own.start : own.end], **attributes}


def times_row(document: Document) -> dict[str, Any]:
    date = creation_time(document)
    times = [_mention(document, t, "type", "value") for t in document.times if t is not date]
    return {"id": document.id, "text": document.text, "date": document.date, "times": times}


def _json(prediction: LabelledText) -> str:
    document, places = prediction.document, prediction.ordering.places
    names = {date.id: "date"} if (date := creation_time(document)) else {}

    def event(own: Mention) -> dict[str, Any]:
        earliest, latest = prediction.days.get(own.id, (None, None))
        return {
            **_mention(document, own, "tense", "polarity"),
            "hypothetical": own.attributes.get("hypothetical") == "true",
            "earliest": earliest,
            "latest": latest,
            "place": places.get(own.id),
        }

    def relation(own: Relation) -> dict[str, Any]:
        return {
            "source": names.get(own.source, own.source),
            "target": names.get(own.target, own.target),
            "label": own.label,
            "probability": round(own.probability, DIGITS),
            "local": own.local,
            **({"pinned": True} if own.pinned else {}),
        }

    row = {
        **times_row(document),
        "events": [*map(event, prediction.events)],
        "timeline": list(places),
        "relations": [*map(relation, prediction.relations)],
        "time_relations": [*map(relation, prediction.time_relations)],
        **({"moved": list(prediction.moved)} if document.pins else {}),
        "status": prediction.status,
        **header_of(prediction.scheme, ""),
    }
    return json.dumps(row) + "\n"


FORMAT = Format([".jsonl", ".json"], _json)
