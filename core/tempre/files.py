"""Reading users' files, and writing ours so that they appear whole or not at all."""

import json
import os
import re
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeAlias

import platformdirs

from tempre.errors import TempreError

PathLike: TypeAlias = str | os.PathLike[str]


def cache_folder() -> Path:
    """Where downloads, encoder output and checkpoints go: `TEMPRE_CACHE` or the user's cache."""
    return Path(os.environ.get("TEMPRE_CACHE") or platformdirs.user_cache_dir("tempre"))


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


def numbered_lines(path: PathLike) -> Iterator[tuple[int, str]]:
    """The lines that are not blank. Unlike `splitlines`, it leaves U+2028 inside a line."""
    lines = enumerate(re.split(r"\r\n?|\n", read_text(path)), start=1)
    return ((number, line) for number, line in lines if line.strip())


def read_json_lines(path: PathLike) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in numbered_lines(path):
        yield number, parse_json_line(line, f"{path}, line {number}")


def parse_json_line(line: str, place: str) -> dict[str, Any]:
    try:
        row = json.loads(line, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        cause = str(error).partition(" (char ")[0].replace(": line 1 ", " at ")
        raise TempreError(f"{place}: not valid JSON ({cause}). Write one object a line.") from None
    if not isinstance(row, dict):
        raise TempreError(f"{place}: not a JSON object. Write one object a line.")
    return row


def _without_repeats(items: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(items)
    if len(found) < len(items):
        [(key, _)] = Counter(key for key, _ in items).most_common(1)
        raise ValueError(f"the key {key!r} is given twice")
    return found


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
        raise TempreError(f"{path} is damaged ({error!r}). Restore it from a copy.") from None
    if newer:
        raise TempreError(
            f"{path} has format {content['format']}, and this tempre reads up to {version}. "
            "Upgrade tempre."
        )
    return content


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a scratch path. The file or folder made there replaces `path` if the block ends."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        draft = Path(scratch, "new")
        yield draft
        if draft.is_dir():
            # Safetensors makes files that only their owner can read, whatever the umask.
            for file in draft.rglob("*.safetensors"):
                file.chmod(draft.stat().st_mode & 0o666)
            if path.is_dir():
                path.rename(Path(scratch, "old"))
        draft.replace(path)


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
