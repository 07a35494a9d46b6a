"""Word vectors from GloVe or word2vec text files, kept as one safetensors table."""

import hashlib
import io
import json
import logging
import math
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import IO

import numpy as np
import torch
from safetensors.torch import load_file, save_file

import tempre
from tempre_plugins.scorers.hub import explained, hub_file

log = logging.getLogger(__name__)

REPOSITORY, ARCHIVE, MEMBER = "stanfordnlp/glove", "glove.6B.zip", "glove.6B.300d.txt"
MOST_WORDS = 5_000_000


class WordTable:
    """`tensors` are as a file holds them. `path` is a sound file of them, if there is one."""

    def __init__(self, tensors: dict[str, torch.Tensor], path: Path | None) -> None:
        self.tensors, self.path, self.vectors = tensors, path, tensors["vectors"]
        words = json.loads(tensors["words"].numpy().tobytes())
        self.rows = {word: row for row, word in enumerate(words)}

    def save(self, path: Path) -> None:
        if self.path:
            with suppress(OSError):
                path.hardlink_to(self.path)  # A study makes dozens of copies.
                return
        save_file(self.tensors, path)

    def look_up(self, words: Sequence[str]) -> torch.Tensor:
        """(words, D). A word is tried as it is, then in lower case, then gets the mean vector."""
        plain = (word.replace("\u2019", "'") for word in words)
        rows = [self.rows.get(word, self.rows.get(word.lower(), -1)) for word in plain]
        found: torch.Tensor = self.vectors[rows]
        return found


def downloaded_archive() -> Path:
    fix = "Or give a file of vectors with --set scorer.vectors=PATH or TEMPRE_GLOVE."
    with explained(f"Cannot download {ARCHIVE} from {REPOSITORY} on Hugging Face", fix):
        return hub_file(REPOSITORY, ARCHIVE)


def table_name(source: Path, member: str | None) -> str:
    if not source.is_file():
        raise tempre.TempreError(
            f"There is no file of vectors at {source}. Correct scorer.vectors or TEMPRE_GLOVE."
        )
    return _content_hash(source, source.stat().st_mtime_ns, member)


def read_table(source: Path, member: str | None) -> WordTable:
    """The table of a text file or zip archive, which is parsed only once."""
    path = tempre.cache_folder() / "vectors" / f"{table_name(source, member)}.safetensors"
    if tempre.is_cached(path):
        return WordTable(load_file(path), path)
    try:
        with _opened(source, member) as file:
            words, vectors = _parse(io.TextIOWrapper(file, encoding="utf-8-sig"), source)
    except (UnicodeDecodeError, zipfile.BadZipFile) as error:
        raise tempre.TempreError(
            f"Cannot read {source} ({error}). Give GloVe or word2vec vectors as UTF-8 text."
        ) from None
    names = torch.frombuffer(bytearray(json.dumps(words).encode()), dtype=torch.uint8)
    tensors = {"vectors": vectors, "words": names}
    tempre.write_cached(path, partial(save_file, tensors))
    return WordTable(tensors, path if tempre.is_cached(path) else None)


@cache
def _content_hash(source: Path, _modified: int, member: str | None) -> str:
    with source.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update((member or "").encode())
    return digest.hexdigest()


@contextmanager
def _opened(source: Path, member: str | None) -> Iterator[IO[bytes]]:
    if not zipfile.is_zipfile(source):
        with source.open("rb") as file:
            yield file
        return
    with zipfile.ZipFile(source) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        chosen = member or (names[0] if len(names) == 1 else MEMBER)
        if chosen not in names:
            raise tempre.TempreError(
                f"{source} has no {chosen}. Set scorer.member to one of: {', '.join(names)}."
            )
        with archive.open(chosen) as file:
            yield file


def _parse(lines: Iterable[str], source: Path) -> tuple[list[str], torch.Tensor]:
    """The words, and their vectors followed by the mean one (words + 1, D)."""
    vectors: dict[str, np.ndarray] = {}
    width = repeats = 0
    for number, line in enumerate(lines, start=1):
        # Only ASCII white space separates, since some of GloVe's words are other kinds of space.
        fields = [field for field in line.rstrip("\n").replace("\t", " ").split(" ") if field]
        if not fields:
            continue
        if not width:
            is_header = len(fields) == 2 and all(field.isdigit() for field in fields)
            width = int(fields[1]) if is_header else len(fields) - 1
            if is_header:
                continue
        word, values = " ".join(fields[:-width]), [*map(_number, fields[-width:])]
        too_long = len(fields) > width + 1 and not math.isnan(_number(fields[-width - 1]))
        if not word or too_long or not all(abs(value) < 65504 for value in values):
            raise tempre.TempreError(
                f"{source}, line {number}: expected a word and {width or 'some'} finite numbers, "
                "separated by spaces. Correct or remove the line."
            )
        repeats += word in vectors
        vectors.setdefault(word, np.array(values, dtype=np.float16))
        if len(vectors) > MOST_WORDS:
            raise tempre.TempreError(f"{source} has over {MOST_WORDS:,} words. Keep the commonest.")
    if not vectors:
        raise tempre.TempreError(f"{source} holds no vectors. Give a GloVe or word2vec text file.")
    if repeats:
        log.warning("%s repeats %d words. Each keeps its first vector.", source, repeats)
    table = np.array(list(vectors.values()))
    mean = table.mean(axis=0, dtype=np.float32).astype(np.float16)
    return list(vectors), torch.from_numpy(np.vstack([table, mean]))


def _number(field: str) -> float:
    try:
        return float(field)
    except ValueError:
        return math.nan
