"""The finished batches of a job, kept beside its output so that a rerun need not repeat them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any


class Journal:
    """A line of JSON for each batch: a key, and the batch's results."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        file.seek(0)

    def recall(self, key: str) -> Any:
        """The next results, if they have this key. Otherwise None, and the rest is forgotten."""
        start, line = self.file.tell(), self.file.readline()
        with suppress(ValueError, TypeError):
            stored, results = json.loads(line)
            if stored == key and line.endswith(b"\n"):
                return results
        self.file.truncate(start)
        return None

    def record(self, key: str, results: object) -> None:
        self.file.write(json.dumps([key, results]).encode() + b"\n")
        self.file.flush()


@contextmanager
def journal_at(path: Path) -> Iterator[Journal]:
    """The file outlives only a block that was cut short after it had done some work."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("a+b") as file:
            yield Journal(file)
    except BaseException:
        if path.exists() and not path.stat().st_size:
            path.unlink()
        raise
    path.unlink(missing_ok=True)
