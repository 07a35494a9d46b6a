"""Work that is kept for later. An entry may be absent or damaged, and the cache may be full."""

import logging
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

import platformdirs

from tempre.checksums import checksum
from tempre.files import written_whole

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    """Where downloads, encoder output and checkpoints go: `TEMPRE_CACHE` or the user's cache."""
    return Path(os.environ.get("TEMPRE_CACHE") or platformdirs.user_cache_dir("tempre"))


def is_cached(path: Path) -> bool:
    """Whether `write_cached` wrote this file, and it is still as it was written."""
    try:
        return _seal(path).read_bytes() == checksum(path).encode()
    except OSError:
        return False


def write_cached(path: Path, write: Callable[[Path], object]) -> None:
    """Keep the file that `write` makes at the path it is given, with a checksum beside it.

    A full or read-only cache costs one warning, and raises nothing.
    """
    try:
        with written_whole(path) as draft:
            write(draft)
        _seal(path).write_bytes(checksum(path).encode())
    except OSError as error:
        _warn_once(cache_folder(), getattr(error.__cause__ or error, "strerror", None))


def discard_cached(path: Path) -> None:
    for file in (path, _seal(path)):
        if os.access(file, os.F_OK) and os.access(file.parent, os.W_OK):
            file.unlink(missing_ok=True)


def _seal(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")


@cache
def _warn_once(folder: Path, cause: str | None) -> None:
    log.warning(
        "Going on without the cache, since %s cannot be written (%s). Set TEMPRE_CACHE to "
        "another folder to keep work for later.",
        folder,
        cause or "it is full",
    )
