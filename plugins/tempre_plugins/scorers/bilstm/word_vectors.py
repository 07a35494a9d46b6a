"""Word vectors from GloVe or word2vec text files, kept as one safetensors table."""

import hashlib
import io
import json
import logging
import math
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save_file

import tempre

log = logging.getLogger(__name__)

REPOSITORY, ARCHIVE, MEMBER = "stanfordnlp/glove", "glove.6B.zip", "glove.6B.300d.txt"
MOST_WORDS = 5_000_000


class WordTable:
    def __init__(self, path: Path) -> None:
        self.path = path
        with safe_open(path, "pt") as file:
            self.vectors = file.get_tensor("vectors")
            words = json.loads(file.get_tensor("words").numpy().tobytes())
        self.rows = {word: row for row, word in enumerate(words)}

    def look_up(self, words: Sequence[str]) -> torch.Tensor:
        """(words, D). A word is tried as it is, then in lower case, then gets the mean vector."""
        plain = (word.replace("\u2019", "'") for word in words)
        rows = [self.rows.get(word, self.rows.get(word.lower(), -1)) for word in plain]
        found: torch.Tensor = self.vectors[rows]
        return found


def downloaded_archive() -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(REPOSITORY, ARCHIVE))
    except Exception as error:  # The Hub and its HTTP client share no base class.
        raise tempre.TempreError(
            f"Cannot download {ARCHIVE} from {REPOSITORY} on Hugging Face "
            f"({type(error).__name__}). Give a file of vectors with --set scorer.vectors=PATH or "
            "TEMPRE_GLOVE."
        ) from error


def table_path(source: Path, member: str | None) -> Path:
    """The table made from a text file or zip archive, which is parsed only once."""
    if not source.is_file():
        raise tempre.TempreError(
            f"There is no file of vectors at {source}. Correct scorer.vectors or TEMPRE_GLOVE."
        )
    content = _content_hash(source, source.stat().st_mtime_ns, member)
    path = tempre.cache_folder() / "vectors" / f"{content}.safetensors"
    if not path.exists():
        try:
            with _opened(source, member) as file:
                words, vectors = _parse(io.TextIOWrapper(file, encoding="utf-8-sig"), source)
        except (UnicodeDecodeError, zipfile.BadZipFile) as error:
            raise tempre.TempreError(
                f"Cannot read {source} ({error}). Give GloVe or word2vec vectors as UTF-8 text."
            ) from None
        names = torch.frombuffer(bytearray(json.dumps(words).encode()), dtype=torch.uint8)
        with tempre.written_whole(path) as draft:
            save_file({"vectors": vectors, "words": names}, draft)
    return path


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
