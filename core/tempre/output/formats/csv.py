"""A row for each relation."""

from tempre.files import csv_text
from tempre.output.formats import Format
from tempre.output.labelled_text import LabelledText

DIGITS = 4
CSV_COLUMNS = (
    *("doc", "source", "target", "label", "probability", "local"),
    *(f"{end}_{part}" for end in ("source", "target") for part in ("text", "start", "end")),
)


def _csv(prediction: LabelledText) -> str:
    ends = {e.id: (prediction.event_text(e.id), e.start, e.end) for e in prediction.events}
    return csv_text(
        (
            *(prediction.id, r.source, r.target, r.label, round(r.probability, DIGITS), r.local),
            *ends[r.source],
            *ends[r.target],
        )
        for r in prediction.relations
    )


FORMAT = Format([".csv"], _csv, lambda: csv_text([CSV_COLUMNS]))
