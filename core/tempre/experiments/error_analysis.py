"""The pairs that every run gets wrong, flagged by rule as in the paper's section 5.4."""

import random
from collections.abc import Sequence
from typing import Any

from tempre.data.loading import Data
from tempre.errors import TempreError
from tempre.experiments.comparison import aligned_predictions, opened
from tempre.files import PathLike
from tempre.runs.run import Run
from tempre.text.documents import Document

FLAGS = ("negation", "intention", "nominal")
LOOK_BACK = 4
NEGATIONS = ("no", "not", "n't", "n\u2019t", "never", "without")
INTENTION_STEMS = ("aim", "plan", "intend", "hop", "want", "seek", "sought", "propos", "promis")


def _flags(document: Document, event_id: str) -> set[str]:
    token, attributes = document.token_of(event_id), document.event(event_id).attributes
    first = max(token - LOOK_BACK, document.sentences[document.sentence_of(event_id)].start)
    words = [each.text.lower() for each in document.tokens[first:token]]
    tense = document.tense(event_id)
    tagged_noun = document.tags[token].startswith("NN") and tense == "NONE"
    tests = (
        document.polarity(event_id) == "NEG" or any(word in NEGATIONS for word in words),
        tense in ("INFINITIVE", "FUTURE")
        or "MD" in document.tags[first:token]
        or any(word.startswith(INTENTION_STEMS) for word in words),
        tagged_noun or attributes.get("pos", "").upper() == "NOUN",
    )
    return {flag for flag, holds in zip(FLAGS, tests, strict=True) if holds}


def _context(document: Document, source: str, target: str) -> str:
    """The pair's sentences, with the source as [word]1 and the target as [word]2."""
    passages = []
    for number in sorted({document.sentence_of(source), document.sentence_of(target)}):
        sentence = document.sentences[number]
        start, end = document.tokens[sentence.start].start, document.tokens[sentence.stop - 1].end
        marks = []
        for role, event in enumerate(map(document.event, (source, target)), start=1):
            if start <= event.start < end:
                marks += [(event.start, "["), (min(event.end, end), f"]{role}")]
        text = document.text[start:end]
        for offset, mark in sorted(marks, reverse=True):
            text = text[: offset - start] + mark + text[offset - start :]
        passages.append(" ".join(text.split()))
    return " ".join(passages)


def shared_errors(
    runs: Sequence[Run | PathLike], *, data: Data | None = None, sample: int = 50, seed: int = 0
) -> dict[str, Any]:
    """The temporal test pairs whose final label is wrong in every run, and a seeded sample of them.

    `flags` gives each flag's share, in percent, of those errors and of all pairs. `data` is needed
    only if the runs' own has moved.
    """
    if not runs:
        raise TempreError("Give at least one run.")
    loaded = [opened(run) for run in runs]
    predictions = aligned_predictions(loaded)
    documents = {document.id: document for document in loaded[0]._data(data, {}).split("test")}
    pairs = {(d.id, p.source, p.target) for d in documents.values() for p in d.pairs_of()}
    if not predictions[0].keys() <= pairs:
        raise TempreError("The data lacks pairs that the runs were tested on. Give their --data.")
    flags = {
        (name, source, target): _flags(documents[name], source) | _flags(documents[name], target)
        for name, source, target in predictions[0]
    }
    wrong = [key for key in flags if all(p[key]["global"] != p[key]["gold"] for p in predictions)]

    def share(flag: str, keys: Sequence[tuple[str, str, str]]) -> float:
        return 100 * sum(flag in flags[key] for key in keys) / max(len(keys), 1)

    return {
        "pairs": len(flags),
        "errors": len(wrong),
        "flags": {
            f: {"of_errors": share(f, wrong), "of_all": share(f, list(flags))} for f in FLAGS
        },
        "sample": [
            {
                **dict(zip(("doc", "source", "target"), key, strict=True)),
                "gold": predictions[0][key]["gold"],
                "predicted": [rows[key]["global"] for rows in predictions],
                "flags": [flag for flag in FLAGS if flag in flags[key]],
                "context": _context(documents[key[0]], *key[1:]),
            }
            for key in random.Random(seed).sample(wrong, min(sample, len(wrong)))
        ],
    }
