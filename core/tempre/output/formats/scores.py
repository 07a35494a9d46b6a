"""A score file, to decode again."""

import json

from tempre.output.formats import Format
from tempre.output.labelled_text import LabelledText


def _scores(prediction: LabelledText) -> str:
    rows = (
        {"doc": prediction.id, "source": r.source, "target": r.target, "scores": r.scores}
        for r in prediction.relations
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


FORMAT = Format([".scores.jsonl"], _scores)
