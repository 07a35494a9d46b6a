"""Finding and reading the documents at a path. What is wrong in them is listed, not raised."""

import logging
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tempre.data import json_documents, marks, timeml
from tempre.data.corpus import SPLITS
from tempre.data.documents import Document, Pair
from tempre.data.faults import Fault
from tempre.errors import TempreError, some_of, unknown
from tempre.json_rows import read_rows
from tempre.temporal.schemes import Scheme

log = logging.getLogger(__name__)

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
SPLIT_NAMES = {
    **{split: split for split in SPLITS},
    **dict.fromkeys(("development", "val", "valid", "validation"), "dev"),
    "training": "train",
    "testing": "test",
}
# A prediction also says how decoding went.
_KNOWN_KEYS = {"split", "status", *marks.KEYS, *json_documents.KEYS}


@dataclass(frozen=True)
class Entry:
    """A document without pairs, and its relations as the file gives them."""

    document: Document
    relations: list[Pair]
    place: str
    split: str | None
    scheme: Scheme | None
    notice: str
    unused: set[str]
    position: float = float("inf")


def read_entries(path: Path) -> tuple[list[Entry], list[Fault]]:
    """The documents that can be read, and a fault for each that cannot."""
    entries: dict[tuple[str | None, str], Entry] = {}
    faults = []
    for file, split in _files(path):
        reader = _from_timeml if file.suffix.lower() in timeml.SUFFIXES else _from_json_lines
        for found in reader(file, split):
            if isinstance(found, Fault):
                faults.append(found)
            elif (
                first := entries.setdefault((found.split, found.document.id), found)
            ) is not found:
                message = f"{found.place}: {first.place} has the id {first.document.id} too."
                faults.append(Fault("unreadable", f"{message} Rename one."))
    if unused := {name for entry in entries.values() for name in entry.unused}:
        log.warning("Not used in %s: %s.", path, some_of(sorted(unused), limit=10))
    return sorted(entries.values(), key=lambda entry: entry.position), faults


def file_stem(document_id: str, shared: bool) -> str:
    """A name that every file system takes. `shared`: another id differs only in letter case."""
    plain = re.sub(r"[^\w.-]", "_", document_id, flags=re.ASCII).lstrip(".")[:100]
    return plain if plain and plain == document_id and not shared else plain + _tail(document_id)


def _tail(document_id: str) -> str:
    return f"~{zlib.crc32(document_id.encode(errors='replace')):08x}"


def _files(path: Path) -> list[tuple[Path, str | None]]:
    """Each file, with the split that its name or folder gives it."""
    if not path.is_dir():
        if path.suffix.lower() not in (*JSON_SUFFIXES, *timeml.SUFFIXES):
            raise TempreError(
                f"Cannot tell the format of {path}. Name a JSON Lines file .jsonl, and a TimeML "
                "file .tml."
            )
        return [(path, None)]
    files, others = [], []
    for child in _visible(path):
        in_split = child.is_dir() and child.name.lower() in SPLIT_NAMES
        for file in _visible(child) if in_split else [child]:
            suffix = "" if file.is_dir() else file.suffix.lower()
            named = in_split or suffix in JSON_SUFFIXES
            split = SPLIT_NAMES.get(child.stem.lower()) if named else None
            # A stray .json is more often a tool's settings than documents.
            if suffix in (*JSON_SUFFIXES, *timeml.SUFFIXES) and (split or suffix != ".json"):
                files.append((file, split))
            else:
                others.append(str(file.relative_to(path)))
    if not files:
        raise TempreError(
            f"{path} holds no .tml, .xml or .jsonl file, nor train, dev or test folders of them "
            f"(it holds: {some_of(others) or 'nothing'}). Give the folder that does."
        )
    if others:
        log.warning("Not read in %s: %s.", path, some_of(others))
    return files


def _visible(folder: Path) -> list[Path]:
    try:
        return sorted(child for child in folder.iterdir() if not child.name.startswith("."))
    except OSError as error:
        raise TempreError(f"Cannot read {folder}: {error.strerror}. Check the path.") from None


def _stated(given: Mapping[str, Any]) -> tuple[Scheme | None, str]:
    return marks.stated_scheme(given), str(given.get("notice") or "")


def _from_timeml(file: Path, split: str | None) -> Iterator[Entry | Fault]:
    place = ""
    try:
        read = timeml.read_timeml_file(file)
        place = f"{file}: "  # The reader's own errors name the file.
        scheme, notice = _stated(read.marks)
    except TempreError as error:
        yield Fault("unreadable", f"{place}{error}")
        return
    events = {event.id for event in read.document.events}
    links: list[Pair] = []
    relations: list[Pair] = []
    for index, link in enumerate(read.document.links):
        is_pair = link.source in events and link.target in events and index not in read.context
        (relations if is_pair else links).append(link)
    document = replace(read.document, links=tuple(links))
    if read.stored_id is not None and file.stem.endswith(_tail(read.stored_id)):
        document = replace(document, id=read.stored_id)
    entry = Entry(document, relations, str(file), split, scheme, notice, read.unused)
    position = read.marks.get("position")
    yield replace(entry, position=position) if isinstance(position, int) else entry


def _from_json_lines(file: Path, split: str | None) -> Iterator[Entry | Fault]:
    try:
        rows = read_rows(file)
    except TempreError as error:
        rows = iter([error])
    for count, found in enumerate(rows, start=1):
        if isinstance(found, TempreError):
            yield Fault("unreadable", str(found))
            continue
        row, place = found.content, found.place
        try:
            # By count and not by line, so that blank lines change no id and no seeded split.
            document, relations = json_documents.parse_unchecked(row, f"{file.stem}-{count}")
            unused = row.keys() - _KNOWN_KEYS
            yield Entry(document, relations, place, _split(row, split), *_stated(row), unused)
        except TempreError as error:
            yield Fault("unreadable", f"{place}: {error}")


def _split(row: Mapping[str, Any], of_file: str | None) -> str | None:
    if row.get("split") in (None, ""):
        return of_file
    split = SPLIT_NAMES.get(str(row["split"]).strip().lower())
    if split is None:
        raise unknown("split", str(row["split"]), SPLITS)
    if of_file not in (None, split):
        raise TempreError(f"A {split} document is among the {of_file} files. Move it.")
    return split
