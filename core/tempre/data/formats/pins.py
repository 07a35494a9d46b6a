"""A file of pins and corrections: `source`, `target`, `label`, and perhaps more of `COLUMNS`.

Format 1 has no marker, and ids alone. Format 2 has ids of the run that it is used with, and for
each end may have `_text`, `_start`, `_end` and `_quote`, which then say what it is.
"""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tempre.data.formats.answers import identifier
from tempre.data.formats.tables import read_table
from tempre.errors import TempreError
from tempre.files import PathLike, csv_text
from tempre.temporal.schemes import CAUSAL_INVERSES, spelled
from tempre.text.documents import CAUSAL, TEMPORAL
from tempre.text.pins import EDITS, PlacedPin, Spot, UnversionedPin, unversioned

FORMAT = 2
COLUMNS = (
    *("doc", "source", "target", "label", "note"),
    *("source_text", "source_start", "source_end", "source_quote"),
    *("target_doc", "target_text", "target_start", "target_end", "target_quote", "format"),
)


def read_pins(path: PathLike) -> dict[str, list[PlacedPin]]:
    """By document. Rows without `doc` are under the empty name."""
    pins: dict[str, list[PlacedPin]] = {}
    for pin in listed_pins(path):
        pins.setdefault(pin.doc, []).append(pin)
    return pins


def listed_pins(path: PathLike) -> list[PlacedPin]:
    return pins_of((row.content, row.place) for row in read_table(path, COLUMNS[1:4]))


def pins_of(rows: Iterable[tuple[Mapping[str, Any], str]]) -> list[PlacedPin]:
    """Each row comes with its place. One that gives no format has the latest of the others'."""
    found = []
    for cells, place in rows:
        given = {_column(key): cell for key, cell in cells.items() if cell not in (None, "")}
        try:
            version = _whole_number(given, "format") if "format" in given else 0
            if version > FORMAT:
                raise TempreError(
                    f"Its format is {version}, and tempre reads up to {FORMAT}. Upgrade tempre."
                )
            found.append((version, _pin(given, place)))
        except TempreError as error:
            raise TempreError(f"{place}: {error}") from None
    latest = max((version for version, _ in found), default=0)
    return [unversioned(pin) if (version or latest) < 2 else pin for version, pin in found]


def _column(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def _pin(given: Mapping[str, Any], place: str) -> PlacedPin:
    label = identifier(given, "label")
    source, source_spot = _end(given, "source")
    if spelled(label) in EDITS[:-2]:
        target, target_spot = str(given.get("target", "")), None
    else:
        target, target_spot = _end(given, "target")
    doc, other = (identifier(given, key) if key in given else "" for key in ("doc", "target_doc"))
    kind = CAUSAL if spelled(label) in CAUSAL_INVERSES else TEMPORAL
    return PlacedPin(
        *(source, target, label, kind, place, source_spot, target_spot),
        doc=doc,
        target_doc="" if other == doc else other,
        note=str(given.get("note", "")),
    )


def _end(given: Mapping[str, Any], end: str) -> tuple[str, Spot | None]:
    """Its name, which a spot may stand in for, and that spot."""
    text, start, stop, quote = (f"{end}_{part}" for part in ("text", "start", "end", "quote"))
    words = identifier(given, text) if text in given else None
    has_offsets = start in given or stop in given
    span = (_whole_number(given, start), _whole_number(given, stop)) if has_offsets else None
    if not (words or span or quote in given):
        return identifier(given, end), None
    spot = Spot(span, words, identifier(given, quote) if quote in given else None)
    named = end in given or not (words or span)
    return identifier(given, end) if named else words or str(span), spot


def _whole_number(given: Mapping[str, Any], key: str) -> int:
    """A data frame writes 12.0 in a column that has empty cells, and a spreadsheet 1,200."""
    digits = re.sub(r"[.,]0$|[.,\s](?=\d{3}(?!\d))", "", identifier(given, key))
    if not digits.isdecimal():
        raise TempreError(f'"{key}" is {given[key]!r:.40}. Give a whole number.')
    return int(digits)


def pin_row(pin: PlacedPin) -> dict[str, Any]:
    """Its cells that are not empty."""
    row: dict[str, Any] = {key: getattr(pin, key) for key in (*COLUMNS[:5], "target_doc")}
    for end, spot in (("source", pin.source_spot), ("target", pin.target_spot)):
        if spot:
            row[f"{end}_start"], row[f"{end}_end"] = spot.span or (None, None)
            row[f"{end}_text"], row[f"{end}_quote"] = spot.words, spot.quote
    row["format"] = 1 if isinstance(pin, UnversionedPin) else FORMAT
    return {key: row[key] for key in COLUMNS if row.get(key) not in (None, "")}


def pins_text(pins: Iterable[PlacedPin], path: Path) -> str:
    """JSON Lines if the name asks for it. Otherwise CSV, with a BOM, which Excel needs."""
    rows = [*map(pin_row, pins)]
    if path.suffix.lower() in (".jsonl", ".json", ".ndjson"):
        return "".join(json.dumps(row) + "\n" for row in rows)
    return "\ufeff" + csv_text([COLUMNS, *(map(row.get, COLUMNS) for row in rows)])
