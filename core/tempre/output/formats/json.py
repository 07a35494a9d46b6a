"""A line of JSON for each document."""

import json

from tempre.data.formats.corpus_header import header_of
from tempre.output.formats import Format
from tempre.output.labelled_text import LabelledText

DIGITS = 4


def _json(prediction: LabelledText) -> str:
    events = [
        {
            "id": event.id,
            "start": event.start,
            "end": event.end,
            "text": prediction.event_text(event.id),
            "tense": event.attributes.get("tense"),
            "polarity": event.attributes.get("polarity"),
        }
        for event in prediction.events
    ]
    relations = [
        {
            "source": relation.source,
            "target": relation.target,
            "label": relation.label,
            "probability": round(relation.probability, DIGITS),
            "local": relation.local,
        }
        for relation in prediction.relations
    ]
    row = {
        "id": prediction.id,
        "text": prediction.text,
        "events": events,
        "relations": relations,
        "status": prediction.status,
        **header_of(prediction.scheme, ""),
    }
    return json.dumps(row) + "\n"


FORMAT = Format([".jsonl", ".json"], _json)
