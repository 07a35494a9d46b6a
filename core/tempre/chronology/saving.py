"""Writing a chronology, and knowing one that was saved earlier."""

import sys
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from tempre.chronology.contents import Contents
from tempre.chronology.exports import csv, export_for, named_export
from tempre.chronology.phrasing import MAKER
from tempre.errors import TempreError
from tempre.files import PathLike, check_writable, written_whole

OPENING_BYTES = 2_000
_OPENINGS = (f"{MAKER}: ", f"<!-- {MAKER} -->", ",".join(csv.COLUMNS))
_MARKS = (f'"{MAKER}"', f"//{MAKER}//", f">{MAKER}<")


class Destination:
    """A file, or `-` for standard output. Its faults show when it is made, before any work."""

    def __init__(self, out: PathLike, format: str | None, page_command: str | None = None) -> None:
        self.path = None if out == "-" else Path(out)
        terminal = not self.path and sys.stdout.isatty()
        if self.path and self.path.is_dir():
            raise TempreError(f"{out} is a folder. Name a file, such as chronology.xlsx.")
        if self.path and not format:
            self.export = export_for(self.path)
        else:
            self.export = named_export(format or ("text" if terminal else "json"))
        if self.export.suffixes[0] == ".html":
            from tempre.chronology.exports.html import for_job

            self.export = for_job(page_command)
        if terminal and self.export.binary:
            raise TempreError(f"A terminal cannot show {format}. Give --out chronology.{format}.")
        self._encoding = sys.stdout.encoding if terminal else "utf-8"
        self._is_device = bool(self.path and self.path.exists() and not self.path.is_file())
        if self.path and not self._is_device:
            check_writable(self.path)

    def write(self, chronology: Contents) -> None:
        content = self.export.content(chronology)
        if isinstance(content, str):
            content = content.encode(self._encoding, "backslashreplace")
        if not self.path:
            sys.stdout.buffer.write(content)
            sys.stdout.buffer.flush()
        elif self._is_device:
            self.path.write_bytes(content)
        else:
            with written_whole(self.path) as draft:
                draft.write_bytes(content)


def is_chronology(path: Path) -> bool:
    """Whether tempre wrote this file. Read as a source, it would confirm its own rows."""
    with suppress(OSError, KeyError, zipfile.BadZipFile, RuntimeError, EOFError, zlib.error):
        if path.suffix.lower() in (".xlsx", ".docx"):
            with zipfile.ZipFile(path) as archive, archive.open("docProps/core.xml") as about:
                opening = about.read(OPENING_BYTES)
        else:
            with path.open("rb") as file:
                opening = file.read(OPENING_BYTES)
        text = opening.decode("utf-8-sig", "replace")
        return text.startswith(_OPENINGS) or any(mark in text for mark in _MARKS)
    return False
