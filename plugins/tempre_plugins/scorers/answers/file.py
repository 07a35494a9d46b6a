"""Scores from a file."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

import tempre

SAVED = "scores.jsonl"


def no_answer(scheme: tempre.Scheme, kind: str) -> NDArray[np.float64]:
    """Nearly even shares (L,), in which the vague label leads, so that chance claims nothing."""
    shares = 1 + 0.01 * (np.array(scheme.labels(kind)) == scheme.vague)
    even: NDArray[np.float64] = shares / shares.sum()
    return even


class Scores(tempre.Scorer):
    """Serves a file of scores or votes, so that outside predictions can be evaluated."""

    class Options(tempre.Options):
        file: Path | None = None
        """Scores or votes, as for `tempre decode`, under the corpus's document and event ids."""
        labels: str | None = None
        """Other names for labels, like earlier=BEFORE,later=AFTER."""

    options: Options
    needs_training = False
    whole_document = True

    @classmethod
    def defaults(cls, corpus: str) -> Mapping[str, Any]:
        return {"train.detect_events": False}

    def check(self) -> None:
        if not hasattr(self, "answers") and self.options.file and not self.options.file.is_file():
            raise tempre.TempreError(f"Cannot read {self.options.file}. Check scorer.file.")

    def fingerprint(self) -> str:
        file = self.options.file
        return hashlib.sha256(file.read_bytes()).hexdigest() if file else ""

    def fit(self, context: tempre.Context) -> None:
        if not self.options.file:
            raise tempre.TempreError("Name the answers with --set scorer.file=FILE.")
        self._read(self.options.file, context.scheme, self.options.labels)

    def _read(self, file: Path, scheme: tempre.Scheme, labels: str | None) -> None:
        self.scheme, self.tally = scheme, Counter[str]()
        self.answers = tempre.read_scores(file, scheme, labels)
        rows = (own for pairs in self.answers.values() for own in pairs.values())
        self.logs = any(min(own.values()) < 0 for own in rows)

    def score(self, documents: Sequence[tempre.Document], kind: str) -> NDArray[np.float64]:
        """Each pair's scores as shares, with those of its reverse added."""
        labels, rows = self.scheme.labels(kind), []
        for document in documents:
            answers = self.answers.get(document.id) or self.answers.get("", {})
            for pair in document.pairs:
                given = [answers.get(tempre.Pair(pair.source, pair.target, None, kind))]
                if turned := self.scheme.reversible and answers.get(
                    tempre.Pair(pair.target, pair.source, None, kind)
                ):
                    given.append({self.scheme.inverse(label): own for label, own in turned.items()})
                absent = -np.inf if self.logs else 0
                found = np.array(
                    [[own.get(label, absent) for label in labels] for own in given if own]
                )
                total = (softmax(found, axis=1) if self.logs and len(found) else found).sum(axis=0)
                answered = np.sum(total) > 0
                rows.append(total / total.sum() if answered else no_answer(self.scheme, kind))
                self.tally.update(asked=1, missing=not answered)
        return np.array(rows).reshape(-1, len(labels))

    def notices(self) -> Sequence[str]:
        missing, asked = self.tally.pop("missing", 0), self.tally.pop("asked", 0)
        told = f"{self.options.file} has no answer for {missing:,} of {asked:,} pairs"
        told += ", which count all the same."
        return [told + " Check its document and event ids." * (missing == asked)] if missing else []

    def save(self, folder: Path) -> None:
        rows = (
            {
                **({"doc": name} if name else {}),
                "source": p.source,
                "target": p.target,
                "scores": own,
            }
            for name, pairs in self.answers.items()
            for p, own in pairs.items()
        )
        (folder / SAVED).write_text(
            "".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8"
        )

    def load(self, folder: Path, context: tempre.Context) -> None:
        self._read(folder / SAVED, context.scheme, None)
