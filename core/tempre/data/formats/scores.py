"""Score files: a row for each pair, with a score for each label."""

import logging
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tempre.arrays import Bools, Floats
from tempre.errors import TempreError, some_of
from tempre.files import PathLike
from tempre.json_rows import read_sound_rows
from tempre.temporal.graph import check_pair_count
from tempre.temporal.inference import score_width
from tempre.temporal.scheme_choice import choose_scheme
from tempre.temporal.schemes import CAUSAL_INVERSES, Scheme, parse_label, spelled
from tempre.text.documents import CAUSAL, TEMPORAL, Pair

log = logging.getLogger(__name__)

WITHHELD = {"doc", "source", "target", "scores", "gold", "label"}


@dataclass
class DocumentRows:
    """One document's rows, wherever they stand in the file."""

    lines: dict[tuple[str, str, str], int] = field(default_factory=dict)
    rows: list[dict[str, Any]] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)
    scores: list[dict[str, float]] = field(default_factory=list)
    pins: dict[int, str] = field(default_factory=dict)

    def extras(self) -> list[dict[str, Any]]:
        """What a constraint set may read of each row."""
        keys = {key for key in set().union(*self.rows) if key.strip().lower() not in WITHHELD}
        return [{key: row[key] for key in keys & row.keys()} for row in self.rows] if keys else []


class ScoreFile:
    """A score file, checked in full before anything is decoded."""

    def __init__(self, path: PathLike, scheme: str | Scheme | None = None) -> None:
        self.path = path
        self.rows: list[dict[str, Any]] = []
        self.documents: dict[str, DocumentRows] = {}
        self._choice = scheme
        self.scheme = choose_scheme(scheme)
        self._labels: dict[str, frozenset[str]] = {CAUSAL: frozenset(CAUSAL_INVERSES)}
        for row in read_sound_rows(path):
            try:
                self._add(row.content, row.line)
            except TempreError as error:
                raise TempreError(f"{row.place}: {error}") from None
        if not self.rows:
            log.warning("%s has no rows, so there is nothing to decode.", path)
        _warn_of_twins(f"{path}: these documents", self.documents)
        for name, document in self.documents.items():
            events = (end for pair in document.pairs for end in (pair.source, pair.target))
            _warn_of_twins(f"{path}{f', document {name!r}' if name else ''}: these events", events)

    def _add(self, row: dict[str, Any], line: int) -> None:
        scores = _scores(row)
        kind = CAUSAL if CAUSAL_INVERSES.keys() & scores.keys() else TEMPORAL
        if scores.keys() != self._labels.get(kind):
            self._meet_labels(scores, kind)
        pair = Pair(identifier(row, "source"), identifier(row, "target"), None, kind)
        # A file about a single text needs no "doc", but then no row may have one.
        unnamed = "doc" not in row and not (self.rows and "doc" in self.rows[0])
        if self.rows and "doc" in row and "doc" not in self.rows[0]:
            raise TempreError('this row has a "doc" and the first has none. Give every row one.')
        name = "" if unnamed else identifier(row, "doc")
        document = self.documents.get(name) or self.documents.setdefault(name, DocumentRows())
        if pair.source == pair.target:
            raise TempreError(f"{pair.source} is paired with itself. Remove the row.")
        if earlier := document.lines.get(pair.key):
            raise TempreError(
                f"the {kind} pair ({pair.source}, {pair.target}) is also on line {earlier}. "
                "Keep one."
            )
        document.lines[pair.key] = line
        check_pair_count(len(document.lines))
        if row.get("pin") not in (None, ""):
            pin = parse_label(str(row["pin"]), self.scheme.labels(kind))
            document.pins[len(document.pairs)] = pin
        document.pairs.append(pair)
        document.scores.append(scores)
        document.rows.append(row)
        self.rows.append(row)

    def _meet_labels(self, scores: Mapping[str, float], kind: str) -> None:
        if kind not in self._labels:
            try:
                self.scheme = choose_scheme(self._choice, scores)
            except TempreError as error:
                raise TempreError(f"{error} For other labels, name their --scheme.") from None
            self._labels[kind] = frozenset(scores)
        for label in scores:
            parse_label(label, self.scheme.labels(kind) if self._choice else _any_label(kind))
        if differing := sorted(self._labels[kind] ^ scores.keys()):
            raise TempreError(
                f"every {kind} row must score the same labels, and this one differs in "
                f"{', '.join(differing)}. Give each label a score in each row."
            )

    def offered(self) -> Bools:
        """(width,): a label that the file never scores is never chosen."""
        labels = [spelled(label) for label in self.scheme.labels()]
        mask = np.zeros(score_width(self.scheme), dtype=bool)
        mask[: len(labels)] = [label in self._labels.get(TEMPORAL, labels) for label in labels]
        return mask

    def scores(self, document: DocumentRows) -> Floats:
        """(pairs, width)"""
        width = score_width(self.scheme)
        columns = {
            kind: [*map(spelled, self.scheme.labels(kind)), *[""] * width][:width]
            for kind in (TEMPORAL, CAUSAL)
        }
        rows = zip(document.pairs, document.scores, strict=True)
        return np.array(
            [[own.get(label, 0) for label in columns[p.kind]] for p, own in rows], float
        )


def _warn_of_twins(subject: str, names: Iterable[str]) -> None:
    spellings: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        plain = unicodedata.normalize("NFKC", name).casefold()
        visible = "".join(c for c in plain if unicodedata.category(c) != "Cf")
        words = re.sub(r"^\W+|\W+$", "", " ".join(visible.split()))
        spellings.setdefault(words or name, []).append(name)
    if twins := [" and ".join(map(ascii, own)) for own in spellings.values() if len(own) > 1]:
        log.warning(
            "%s differ only in letter case, punctuation or Unicode form, and are kept apart: %s. "
            "If they are one, spell them alike.",
            subject,
            some_of(twins),
        )


def _any_label(kind: str) -> tuple[str, ...]:
    return choose_scheme("timeml").labels(kind)


def identifier(row: Mapping[str, Any], key: str) -> str:
    value = row.get(key)
    if type(value) is float and value.is_integer():
        value = int(value)
    if type(value) not in (str, int) or not str(value).strip():
        found = f"is {value!r}" if key in row else "is missing"
        raise TempreError(f'"{key}" {found}. Give it a name or a whole number.')
    return str(value).strip()


def _number(label: str, score: Any) -> float:
    """A number in quotes is taken too, as language models often write them so."""
    try:
        if not isinstance(score, bool) and math.isfinite(number := float(score)):
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise TempreError(f"the score of {label} is {score!r}. Give a finite number.")


def _scores(row: Mapping[str, Any]) -> dict[str, float]:
    given = row.get("scores")
    if not isinstance(given, dict) or not given:
        raise TempreError('the row needs "scores", such as {"BEFORE": 0.7, "AFTER": 0.3}.')
    scores = {spelled(label): _number(label, score) for label, score in given.items()}
    if len(scores) < len(given):
        raise TempreError(f"two of {', '.join(given)} spell the same label. Keep one.")
    return scores
