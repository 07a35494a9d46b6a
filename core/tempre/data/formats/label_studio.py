"""A task of Label Studio's JSON export, as a row of tempre's."""

import logging
from collections.abc import Mapping
from typing import Any

from tempre.data.formats.annotations import CODE_POINTS_FIRST, EVENT, Span, mentions
from tempre.errors import TempreError

log = logging.getLogger(__name__)


def recognises(row: Mapping[str, Any]) -> bool:
    return "text" not in row and isinstance(row.get("data"), dict)


def translated(task: Mapping[str, Any]) -> dict[str, Any]:
    """The last annotation that was not skipped counts, or else the last prediction."""
    data = dict(task["data"])
    texts = [key for key, value in data.items() if isinstance(value, str)]
    if "text" not in data and len(texts) != 1:
        raise TempreError(
            f"The task's data has {', '.join(data) or 'nothing'}. Name its text `text`."
        )
    text, name = data.pop("text" if "text" in data else texts[0]), data.pop("doc", task.get("id"))
    done = [own for own in task.get("annotations") or () if not own.get("was_cancelled")]
    if len(done) > 1:
        log.warning("Task %s has %d annotations, of which the last is used.", name, len(done))
    # An export names its predictions by number only.
    attempts = done or [own for own in task.get("predictions") or () if isinstance(own, dict)]
    spans, relations = [], []
    for part in attempts[-1]["result"] if attempts else ():
        if part["type"] == "relation":
            ends = (part["from_id"], part["to_id"])[:: -1 if part.get("direction") == "left" else 1]
            labels = part.get("labels") or [""]
            relations += [{"source": ends[0], "target": ends[1], "label": own} for own in labels]
        elif part["type"] == "labels":
            own, [value, *_] = part["value"], (part.get("meta") or {}).get("text") or [None]
            [label, *_] = own.get("labels") or [EVENT]
            spans.append(
                Span(part.get("id"), own["start"], own["end"], label, own.get("text"), value)
            )
        else:
            log.warning("Label Studio results of the type %s are not used.", part["type"])
    found = mentions(text, spans, CODE_POINTS_FIRST)
    return {**data, "id": name, "text": text, **found, "relations": relations}
