"""A line of doccano's JSONL export, as a row of tempre's."""

from collections.abc import Mapping
from typing import Any

from tempre.data.formats.annotations import UTF_16_FIRST, Span, mentions

_OWN_KEYS = ("doc", "entities", "label", "Comments")


def recognises(row: Mapping[str, Any]) -> bool:
    entities, labels = row.get("entities"), row.get("label")
    spans = isinstance(entities, list) and all(
        isinstance(e, dict) and "start_offset" in e for e in entities
    )
    triples = isinstance(labels, list) and all(isinstance(e, list) and len(e) == 3 for e in labels)
    return "events" not in row and (spans or triples)


def translated(row: Mapping[str, Any]) -> dict[str, Any]:
    """doccano counts offsets as JavaScript does, and passes other keys through."""
    if "entities" in row:
        spans = [
            Span(e.get("id"), e["start_offset"], e["end_offset"], e["label"])
            for e in row["entities"]
        ]
    else:
        spans = [Span(None, *triple) for triple in row["label"]]
    return {
        **{key: value for key, value in row.items() if key not in _OWN_KEYS},
        "id": row.get("doc", row.get("id")),
        **mentions(row["text"], spans, UTF_16_FIRST),
        "relations": [
            {"source": own["from_id"], "target": own["to_id"], "label": own["type"]}
            for own in row.get("relations") or ()
        ],
    }
