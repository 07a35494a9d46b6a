"""The output formats."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from tempre.data.marks import marks_of
from tempre.data.timeml_writing import timeml_text
from tempre.errors import TempreError, unknown
from tempre.files import spreadsheet_text
from tempre.prediction import page
from tempre.prediction.inline_marks import without_marks
from tempre.prediction.listing import event_name, listing, printable, spoken
from tempre.prediction.ordering import drawn_relations, senses
from tempre.prediction.result import Prediction

DIGITS = 4
CSV_COLUMNS = (
    *("doc", "source", "target", "label", "probability", "local"),
    *(f"{end}_{part}" for end in ("source", "target") for part in ("text", "start", "end")),
)


def _json(prediction: Prediction) -> str:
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
        **marks_of(prediction.scheme, ""),
    }
    return json.dumps(row) + "\n"


def _scores(prediction: Prediction) -> str:
    rows = (
        {"doc": prediction.id, "source": r.source, "target": r.target, "scores": r.scores}
        for r in prediction.relations
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


def _csv_rows(rows: Iterable[Sequence[object]]) -> str:
    written = io.StringIO()
    csv.writer(written).writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return written.getvalue()


def _csv(prediction: Prediction) -> str:
    ends = {e.id: (prediction.event_text(e.id), e.start, e.end) for e in prediction.events}
    return _csv_rows(
        (
            *(prediction.id, r.source, r.target, r.label, round(r.probability, DIGITS), r.local),
            *ends[r.source],
            *ends[r.target],
        )
        for r in prediction.relations
    )


def _timeml(prediction: Prediction) -> str:
    # TimeML has no vague label: it leaves the link out.
    links = [pair for pair in prediction.document.pairs if pair.label != prediction.scheme.vague]
    marks = marks_of(prediction.scheme, "")
    return timeml_text(without_marks(prediction.document), links, marks=marks)


def _quoted(text: str) -> str:
    """Graphviz reads escapes and HTML entities even in a quoted string."""
    escaped = printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return f'"{escaped}"'


def _dot(prediction: Prediction) -> str:
    relations, _ = drawn_relations(prediction)
    sense = senses(prediction.scheme)
    nodes = {event.id: f"n{number}" for number, event in enumerate(prediction.events, start=1)}
    lines = [
        'node [shape=box, style=rounded, fontname="sans-serif"]',
        'edge [fontname="sans-serif", fontsize=10]',
        *(
            f"{node} [label={_quoted(event_name(prediction.document, name))}]"
            for name, node in nodes.items()
        ),
    ]
    for relation in relations:
        looks = [f"label={_quoted(f'{spoken(relation.label)} {relation.probability:.0%}')}"]
        looks += ["dir=none, style=dashed"] * (sense[relation.label] == "same")
        looks += ["color=red, fontcolor=red, penwidth=2"] * relation.changed
        lines.append(f"{nodes[relation.source]} -> {nodes[relation.target]} [{', '.join(looks)}]")
    body = "".join(f"  {line};\n" for line in lines)
    return f"digraph {_quoted(prediction.id[:200])} {{\n{body}}}\n"


class Format(NamedTuple):
    """A file is the head, a body for each document, and the foot. The first suffix is written."""

    suffixes: Sequence[str]
    body: Callable[[Prediction], str]
    head: Callable[[], str] = str
    foot: str = ""
    holds_many: bool = True


FORMATS = {
    "text": Format([".txt"], listing),
    "json": Format([".jsonl", ".json"], _json),
    "csv": Format([".csv"], _csv, lambda: _csv_rows([CSV_COLUMNS])),
    "scores": Format([".scores.jsonl"], _scores),
    "timeml": Format([".tml", ".xml", ".timeml"], _timeml, holds_many=False),
    "dot": Format([".dot", ".gv"], _dot),
    "html": Format([".html", ".htm"], page.section, page.head, page.FOOT),
}


def named_format(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise unknown("format", name, FORMATS)
    return FORMATS[name.lower()]


def format_of(path: Path) -> str:
    """The name of the format that a file's suffix asks for."""
    names = {suffix: name for name, each in FORMATS.items() for suffix in each.suffixes}
    if fitting := [suffix for suffix in names if path.name.lower().endswith(suffix)]:
        return names[max(fitting, key=len)]
    raise TempreError(
        f"The name {path} does not say which format to write. Name the format, or end the name "
        f"in one of {', '.join(names)}."
    )
