"""Passages of eight genres, each with a model-labelled reading."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tempre

ADDED = Path(__file__).with_name("added_readings.jsonl")
SPLITS = ("train", "dev", "test")


class ReadingsCorpus(tempre.Corpus):
    """A corpus whose `load` hands its rows of readings to `_documents`."""

    scheme = tempre.START_POINTS

    def readings(self) -> Mapping[str, tempre.Reading]:
        return {name: row.reading for name, row in self._rows.items()}

    def genres(self) -> Mapping[str, str]:
        return {name: row.genre for name, row in self._rows.items() if row.genre}

    def _documents(self, splits: Mapping[str, Sequence[Any]]) -> dict[str, list[tempre.Document]]:
        self._rows = {row.document.id: row for rows in splits.values() for row in rows}
        return {split: [row.document for row in rows] for split, rows in splits.items()}


class Readings(ReadingsCorpus):
    """Readings: 1,164 passages of eight genres, with what happened in each and when."""

    class Options(tempre.Options):
        added: bool = False
        """Train also on the readings that come with tempre, of passages in unlabelled.jsonl."""

    options: Options
    notice = "The passages of readings are model-labelled."

    def fetch(self, folder: Path | None) -> Path:
        return self._folder()

    def check(self) -> None:
        self._folder()

    def load(self) -> Mapping[str, Sequence[tempre.Document]]:
        folder = self._folder()
        splits = {split: tempre.read_readings(folder / f"{split}.jsonl") for split in SPLITS}
        if self.options.added:
            splits["train"] += tempre.read_readings(ADDED, _texts(folder / "unlabelled.jsonl"))
        return self._documents(splits)

    def _folder(self) -> Path:
        given = os.environ.get("TEMPRE_DATA")
        folder = Path(given or "", "readings")
        needed = [f"{name}.jsonl" for name in (*SPLITS, *["unlabelled"] * self.options.added)]
        if not given or not all((folder / name).is_file() for name in needed):
            raise tempre.TempreError(
                "The corpus readings is for research use, and is never downloaded. Set TEMPRE_DATA "
                f"{f'(now {given}) ' * bool(given)}to a folder whose readings/ has "
                f"{', '.join(needed)}, or give your own readings with --data PATH."
            )
        return folder


def _texts(path: Path) -> dict[str, str]:
    try:
        with path.open(encoding="utf-8-sig") as lines:
            return {row["id"]: row["text"] for row in map(json.loads, filter(str.strip, lines))}
    except (ValueError, KeyError, TypeError) as error:
        raise tempre.TempreError(f"{path} is cut or edited ({error!r:.80}). Restore it.") from None
