"""A row for each relation."""

import csv
import io
from collections.abc import Iterable, Sequence

from tempre.files import spreadsheet_text
from tempre.output.formats import Format
from tempre.output.labelled_text import LabelledText

DIGITS = 4
CSV_COLUMNS = (
    *("doc", "source", "target", "label", "probability", "local"),
    *(f"{end}_{part}" for end in ("source", "target") for part in ("text", "start", "end")),
)


def _csv_rows(rows: Iterable[Sequence[object]]) -> str:
    written = io.StringIO()
    csv.writer(written).writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return written.getvalue()


def _csv(prediction: LabelledText) -> str:
    ends = {e.id: (prediction.event_text(e.id), e.start, e.end) for e in prediction.events}
    return _csv_rows(
        (
            *(prediction.id, r.source, r.target, r.label, round(r.probability, DIGITS), r.local),
            *ends[r.source],
            *ends[r.target],
        )
        for r in prediction.relations
    )


FORMAT = Format([".csv"], _csv, lambda: _csv_rows([CSV_COLUMNS]))
