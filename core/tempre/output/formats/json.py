"""A line of JSON for each document."""

import json
from typing import Any

from tempre.data.formats.corpus_header import header_of
from tempre.data.formats.part_rows import part_keys
from tempre.output.formats import Format
from tempre.output.labelled_text import LabelledText, Relation, lookup_of
from tempre.output.reasons import basis_words, clash_quotes, date_words
from tempre.text.documents import Document, Mention, creation_time
from tempre.text.readings import WORKED_OUT

DIGITS = 4


def _mention(document: Document, mention: Mention, *keys: str) -> dict[str, Any]:
    span = {"id": mention.id, "start": mention.start, "end": mention.end}
    attributes = {key: mention.attributes.get(key) for key in keys}
    return {**span, "text": document.text[mention.start : mention.end], **attributes}


def times_row(document: Document) -> dict[str, Any]:
    date = creation_time(document)
    times = [_mention(document, t, "type", "value") for t in document.times if t is not date]
    row = {"id": document.id, "text": document.text, "date": document.date, "times": times}
    return row | part_keys(document)


def _event(prediction: LabelledText, event: Mention) -> dict[str, Any]:
    told, date = lookup_of(prediction).events[event.id], lookup_of(prediction).date_of(event.id)
    return {
        **_mention(prediction.document, event, "tense", "polarity"),
        "hypothetical": event.attributes.get("hypothetical") == "true",
        "earliest": date.earliest,
        "latest": date.latest,
        "place": prediction.ordering.places.get(event.id),
        "who": told.who,
        "what": told.what,
        **({"wording": prediction.wordings[event.id]} if event.id in prediction.wordings else {}),
        "status": told.status,
        "retells": told.retells,
        "when": date.when,
        "basis": date.basis,
        "until": date.until,
        "relative": date.relative,
        "date_words": date_words(prediction, event.id) or None,
        "basis_words": basis_words(prediction, event.id) or None,
    }


def _time(prediction: LabelledText, time: Mention) -> dict[str, Any]:
    lookup = lookup_of(prediction)
    found = lookup.time_value(time.id)
    return {
        **_mention(prediction.document, time, "type"),
        "value": found.value,
        "from": found.origin and lookup.pointer_name(found.origin),
        "offset": found.offset,
        **({WORKED_OUT: found.value} if lookup.is_worked_out(time.id) else {}),
    }


def _relation(prediction: LabelledText, relation: Relation) -> dict[str, Any]:
    return {
        "source": lookup_of(prediction).pointer_name(relation.source),
        "target": lookup_of(prediction).pointer_name(relation.target),
        "label": relation.label,
        "probability": round(relation.probability, DIGITS),
        "local": relation.local,
        **({"pinned": True} if relation.pinned else {}),
    }


def _json(prediction: LabelledText) -> str:
    clashes = [
        {"ids": [*map(lookup_of(prediction).pointer_name, names)], "quotes": quotes}
        for names, quotes in clash_quotes(prediction)
    ]
    row = {
        "id": prediction.id,
        "text": prediction.text,
        "date": prediction.date,
        "times": [_time(prediction, time) for time in prediction.times],
        "events": [_event(prediction, event) for event in prediction.events],
        "timeline": list(prediction.ordering.places),
        "relations": [_relation(prediction, relation) for relation in prediction.relations],
        "time_relations": [_relation(prediction, r) for r in prediction.time_relations],
        **({"moved": list(prediction.moved)} if prediction.document.pins else {}),
        **({"clashes": clashes} if clashes else {}),
        "status": prediction.status,
        **part_keys(prediction.document),
        **header_of(prediction.scheme, ""),
    }
    return json.dumps(row) + "\n"


FORMAT = Format([".jsonl", ".json"], _json)
