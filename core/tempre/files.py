"""Reading users' files, and writing ours so that they appear whole or not at all."""

import csv
import errno
import io
import json
import os
import sys
import tempfile
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, TypeAlias

from tempre.errors import TempreError

PathLike: TypeAlias = str | os.PathLike[str]

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Damaged(TempreError):
    """A file of tempre's that is not as tempre writes it."""


class NoRoom(TempreError, OSError):
    """The disk, or the user's share of it, is full."""


def read_text(path: PathLike, most_bytes: int = 500_000_000) -> str:
    """A UTF-8 file's text with its line ends as they are. `-` is standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as file:
            content = file.read(most_bytes + 1)
        if len(content) > most_bytes:
            raise TempreError(f"{path} is over the limit of {most_bytes:,} bytes. Split it.")
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise TempreError(f"{path}, line {line}: not UTF-8. Save the file as UTF-8.") from None
    except OSError as error:
        raise TempreError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def read_toml(path: PathLike) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise TempreError(f"{path} is not valid TOML: {error}.") from None


def write_json(path: Path, content: Any) -> None:
    with written_whole(path) as draft:
        draft.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def read_versioned(path: Path, version: int) -> dict[str, Any]:
    """A JSON file of ours, refused if a later release wrote it."""
    try:
        content: dict[str, Any] = json.loads(read_text(path))
        newer = content["format"] > version
    except (ValueError, KeyError, TypeError) as error:
        raise Damaged(f"{path} is damaged ({error!r}). Restore it from a copy.") from None
    if newer:
        raise TempreError(
            f"{path} has format {content['format']}, and this tempre reads up to {version}. "
            "Upgrade tempre."
        )
    return content


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
            yield Path(scratch)
    except Exception as error:
        # Safetensors has an error of its own, with the system's number in its text.
        for number in () if isinstance(error, NoRoom) else NO_ROOM:
            if getattr(error, "errno", None) == number or f"(os error {number})" in str(error):
                raise NoRoom(
                    f"Cannot write {path}: {os.strerror(number)}. What was there is unchanged. "
                    "Free some space, or choose another place."
                ) from error
        raise


def _open_to_others(folder: Path) -> None:
    """Safetensors makes files that only their owner can read, whatever the umask."""
    for file in folder.rglob("*.safetensors"):
        file.chmod(folder.stat().st_mode & 0o666)


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a scratch path. The file or folder made there replaces `path` if the block ends."""
    path = path.resolve()
    with _scratch_beside(path) as scratch:
        draft = scratch / "new"
        yield draft
        if draft.is_dir():
            _open_to_others(draft)
            if path.is_dir():
                path.rename(scratch / "old")
        draft.replace(path)


def files_under(folder: Path) -> list[str]:
    """Relative paths, with forward slashes."""
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if not p.is_dir())


@contextmanager
def files_replaced(folder: Path, old: Iterable[str], index: str) -> Iterator[Path]:
    """Like `written_whole`, but only the files `old` go, and the folder's others stay.

    The file `index` leaves first and arrives last, so it never stands beside a mix of the two.
    """
    if not folder.exists():
        with written_whole(folder) as draft:
            yield draft
        return
    folder = folder.resolve()
    with _scratch_beside(folder) as scratch:
        draft = scratch / "new"
        yield draft
        _open_to_others(draft)
        new = sorted(files_under(draft), key=index.__eq__)
        leaving = sorted({*old, *new}, key=index.__ne__)
        moves = [(folder / n, scratch / "old" / n) for n in leaving if (folder / n).is_file()]
        moves += [(draft / name, folder / name) for name in new]
        done = []
        try:
            for source, target in moves:
                target.parent.mkdir(parents=True, exist_ok=True)
                done.append((source.rename(target), source))
        except BaseException:
            for target, source in reversed(done):
                target.rename(source)
            raise
        for emptied in sorted({p for n in leaving for p in Path(n).parents[:-1]}, reverse=True):
            with suppress(OSError):
                (folder / emptied).rmdir()


def check_writable(path: Path) -> None:
    """Fail now, and not after the work, if `path` cannot be made."""
    parent = next(folder for folder in path.resolve().parents if folder.exists())
    try:
        tempfile.TemporaryFile(dir=parent).close()
    except OSError as error:
        raise TempreError(
            f"Cannot write {path}, because of {parent}: {error.strerror}. Choose another place."
        ) from None


def spreadsheet_text(text: str) -> str:
    """Text for a CSV cell. A leading apostrophe keeps a spreadsheet from running it."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    written = io.StringIO()
    csv.writer(written).writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return written.getvalue()
