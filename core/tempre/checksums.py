"""Telling whether stored files are still what tempre wrote."""

import codecs
import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from tempre.errors import TempreError
from tempre.files import files_under

_TEXT_SUFFIXES = (".json", ".jsonl", ".txt", ".csv", ".tsv")


def checksum(path: Path) -> str:
    """A SHA-256 that line ends, a byte order mark and the layout of JSON leave as it is."""
    if path.suffix not in _TEXT_SUFFIXES:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    content = path.read_bytes().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    if path.suffix == ".json":
        with suppress(ValueError, RecursionError):
            content = json.dumps(json.loads(content), sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()


def checksums(folder: Path) -> dict[str, str]:
    return {name: checksum(folder / name) for name in files_under(folder)}


def verify(folder: Path, expected: Mapping[str, str]) -> None:
    for name, value in expected.items():
        if not (folder / name).is_file():
            raise TempreError(f"{folder / name} is missing. Restore it from a copy.")
        if checksum(folder / name) != value:
            raise TempreError(
                f"{folder / name} is damaged: it has changed since it was saved. Restore it from "
                "a copy, or train again."
            )
