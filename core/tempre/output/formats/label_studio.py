"""Tasks with predictions, for Label Studio."""

import json
from typing import Any

from tempre.output import for_tools
from tempre.output.formats import Format
from tempre.output.labelled_text import LabelledText


def _task(prediction: LabelledText) -> str:
    result: list[dict[str, Any]] = []
    for own, label in for_tools.spans(prediction):
        words = prediction.text[own.start : own.end]
        span = {"start": own.start, "end": own.end, "text": words, "labels": [label]}
        meta = {"meta": {"text": [value]}} if (value := own.attributes.get("value")) else {}
        tags = {"from_name": "label", "to_name": "text", "type": "labels"}
        result.append({"id": own.id, **tags, "value": span, **meta})
    for r in for_tools.relations(prediction):
        ends = {"from_id": r.source, "to_id": r.target}
        result.append({"type": "relation", **ends, "direction": "right", "labels": [r.label]})
    data = {"text": prediction.text, **for_tools.metadata(prediction)}
    return json.dumps(
        {"data": data, "predictions": [{"model_version": "tempre", "result": result}]}
    )


FORMAT = Format([".label-studio.json"], _task, lambda: "[\n", "\n]\n", between=",\n")
