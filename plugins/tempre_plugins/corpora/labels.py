"""Label files, and attaching their rows to documents."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import tempre

log = logging.getLogger(__name__)

SHORT_LABELS = {
    "b": "BEFORE",
    "a": "AFTER",
    "i": "INCLUDES",
    "ii": "IS_INCLUDED",
    "s": "SIMULTANEOUS",
    "v": "VAGUE",
}


class Row(NamedTuple):
    document: str
    pair: tempre.Pair
    place: str


def read_rows(path: Path, labels: Mapping[str, str], columns: int = 4) -> Iterator[Row]:
    """Rows that start with a document and end with two ids and a label."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise tempre.TempreError(f"{path} is not UTF-8. Fetch it again.") from None
    for number, line in enumerate(lines, start=1):
        # Some copies double their tabs.
        fields = [field.strip() for field in re.split(r"\t+", line.strip())]
        if fields == [""]:
            continue
        place = f"{path.name}, line {number}"
        if len(fields) != columns or fields[-1].lower() not in labels:
            raise tempre.TempreError(
                f"{path}, line {number}: expected {columns} tab-separated fields that end in one "
                f"of {', '.join(labels)}, and found {line[:80]!r}. Correct it or fetch it again."
            )
        *_, source, target, label = fields
        yield Row(fields[0], tempre.Pair(source, target, labels[label.lower()]), place)


def read_texts(folder: Path, files: Iterable[str]) -> dict[str, tempre.Document]:
    """The documents by id, without their own TLINKs."""
    documents = (tempre.read_timeml(folder / name) for name in files)
    return {document.id: replace(document, links=()) for document in documents}


def labelled(texts: Mapping[str, tempre.Document], rows: Iterable[Row]) -> list[tempre.Document]:
    """The documents with these rows as their pairs. Rows that cannot be used are reported."""
    pairs: dict[str, dict[tuple[str, str, str], tempre.Pair]] = {name: {} for name in texts}
    events = {name: {event.id for event in text.events} for name, text in texts.items()}
    unresolved, repeated = [], []
    for name, pair, place in rows:
        if len({pair.source, pair.target} & events.get(name, set())) < 2:
            unresolved.append(f"{place} ({name})")
        elif pair.key not in pairs[name]:
            pairs[name][pair.key] = pair
        elif pairs[name][pair.key] == pair:
            repeated.append(place)
        else:
            raise tempre.TempreError(f"{place} gives a pair a second, other label. Keep one.")
    report("name no two events of their document, and are left out", unresolved)
    report("repeat an earlier row, and count once", repeated)
    return [text.with_pairs(pairs[name].values()) for name, text in texts.items()]


def report(what: str, places: Sequence[str]) -> None:
    if places:
        more = "; ..." if len(places) > 12 else ""
        log.warning("%d rows %s: %s%s", len(places), what, "; ".join(places[:12]), more)
