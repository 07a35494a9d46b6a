"""A row for each event, in the timeline's order."""

from tempre.files import csv_text
from tempre.output.formats import Format
from tempre.output.labelled_text import LabelledText
from tempre.output.records import COLUMNS, event_records


def _rows(prediction: LabelledText) -> str:
    return csv_text(record.values() for record in event_records(prediction))


FORMAT = Format([".events.csv"], _rows, lambda: csv_text([COLUMNS]))
