"""A line for each document, for doccano's relation projects."""

import json

from tempre.data.formats.annotations import counted
from tempre.output import for_tools
from tempre.output.formats import Format
from tempre.output.labelled_text import LabelledText


def _line(prediction: LabelledText) -> str:
    spans, offsets = for_tools.spans(prediction), counted(prediction.text, utf_16=True)
    numbers = {own.id: number for number, (own, _) in enumerate(spans, start=1)}
    entities = [
        {
            "id": numbers[own.id],
            "label": label,
            "start_offset": offsets[own.start],
            "end_offset": offsets[own.end],
        }
        for own, label in spans
    ]
    relations = [
        {"id": number, "from_id": numbers[r.source], "to_id": numbers[r.target], "type": r.label}
        for number, r in enumerate(for_tools.relations(prediction), start=1)
    ]
    row = {"text": prediction.text, "entities": entities, "relations": relations}
    return json.dumps({**row, **for_tools.metadata(prediction)}) + "\n"


FORMAT = Format([".doccano.jsonl"], _line)
