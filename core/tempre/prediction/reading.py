"""Streaming a user's documents from files, folders and standard input."""

import io
import logging
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TextIO

from tempre.data import timeml
from tempre.data.documents import Document
from tempre.data.json_documents import parse_document
from tempre.errors import TempreError, some_of
from tempre.files import PathLike
from tempre.json_rows import UNDECODED, parse_rows
from tempre.prediction.failures import Failures
from tempre.prediction.preparation import MOST_CHARACTERS

log = logging.getLogger(__name__)

STANDARD_INPUT = Path("-")
TEXT, JSON_LINES, TIMEML = "text", "JSON Lines", "TimeML"
KINDS = {
    **dict.fromkeys((".txt", ".text", ".md"), TEXT),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), JSON_LINES),
    **dict.fromkeys(timeml.SUFFIXES, TIMEML),
}
# For a line of JSON or a TimeML document, which carry annotations beside their text.
MOST_ANNOTATED = 50_000_000
_OPENINGS = {
    JSON_LINES: r'\s*(```\w*\s*)?(\[\s*)?\{\s*"',
    TIMEML: r"\s*<(\?xml|!DOCTYPE TimeML|TimeML)",
}


class Input(NamedTuple):
    """A document, and where it came from, for messages."""

    place: str
    document: Document


def input_files(paths: Iterable[PathLike]) -> list[Path]:
    """The paths, with each folder replaced by the documents in it and below it, by name."""
    files: list[Path] = []
    for path in map(Path, paths):
        if path == STANDARD_INPUT or not path.is_dir():
            files.append(path)
            continue
        inside = [
            file
            for file in sorted(path.rglob("*"))
            if file.is_file() and not any(p.startswith(".") for p in file.relative_to(path).parts)
        ]
        others = [file.name for file in inside if file.suffix.lower() not in KINDS]
        if len(others) == len(inside):
            raise TempreError(
                f"{path} holds no file that ends in {', '.join(KINDS)}. Name the files themselves."
            )
        if others:
            log.warning("Skipping files in %s with other suffixes: %s.", path, some_of(others))
        files += [file for file in inside if file.suffix.lower() in KINDS]
    return files


def read_inputs(files: Iterable[Path], failures: Failures) -> Iterator[Input]:
    for path in files:
        try:
            yield from _read(path, failures)
        except OSError as error:
            failures.report(f"Cannot read {path}: {error.strerror}. Check the path.")
        except TempreError as error:
            failures.report(str(error))


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    source = sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb")
    # What is not UTF-8 then spoils one line of JSON, and not the whole file.
    stream = io.TextIOWrapper(source, "utf-8-sig", "surrogateescape", newline="")
    try:
        yield stream
    finally:
        (stream.detach if path == STANDARD_INPUT else stream.close)()


def _read(path: Path, failures: Failures) -> Iterator[Input]:
    name, place = ("stdin", "Standard input") if path == STANDARD_INPUT else (path.stem, str(path))
    kind = KINDS.get(path.suffix.lower())
    if kind == TIMEML:
        yield Input(place, timeml.read_timeml(path))
        return
    with _opened(path) as stream:
        opening = stream.read(1_000)
        kind = kind or next((k for k, sign in _OPENINGS.items() if re.match(sign, opening)), TEXT)
        if kind == JSON_LINES:
            yield from _json_lines(_lines(opening, stream, place), name, place, failures)
            return
        limit = MOST_CHARACTERS if kind == TEXT else MOST_ANNOTATED
        content = opening + stream.read(limit)
    if kind == TIMEML:
        _check_length(content, limit, place)
        raw = content.encode(errors="surrogateescape")
        yield Input(place, timeml.parse_timeml(raw, name, place))
        return
    if bad := UNDECODED.search(content) or re.search("\0", content):
        line = content.count("\n", 0, bad.start()) + 1
        raise TempreError(f"{place}, line {line}: not UTF-8 text. Save it as plain text in UTF-8.")
    _check_length(content, limit, place)
    yield Input(place, Document(name, content))


def _check_length(content: str, limit: int, place: str) -> None:
    if len(content) > limit:
        raise TempreError(f"{place} is over the limit of {limit:,} characters. Split it.")


def _lines(opening: str, stream: TextIO, file: str) -> Iterator[str]:
    first = io.StringIO(opening + stream.readline(MOST_ANNOTATED), newline="")
    rest = iter(lambda: stream.readline(MOST_ANNOTATED + 1), "")
    for number, line in enumerate(chain(first, rest), start=1):
        _check_length(line, MOST_ANNOTATED, f"{file}, line {number}")
        yield line


def _json_lines(lines: Iterable[str], name: str, file: str, failures: Failures) -> Iterator[Input]:
    for row in parse_rows(lines, file):
        if isinstance(row, TempreError):
            failures.report(str(row))
            continue
        try:
            yield Input(row.place, parse_document(row.content, f"{name}-{row.number}"))
        except TempreError as error:
            failures.report(f"{row.place}: {error}")
