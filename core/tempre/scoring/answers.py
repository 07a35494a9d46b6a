"""Measuring a score file's labels against its `gold`."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from tempre.data.formats.scores import ScoreFile
from tempre.errors import TempreError, unknown
from tempre.scoring.metrics import counted, label_scores, micro_scores
from tempre.temporal.document_problem import Decoded
from tempre.temporal.schemes import Convention
from tempre.text.documents import TEMPORAL

log = logging.getLogger(__name__)


def against_gold(
    file: ScoreFile, stages: Mapping[str, Mapping[str, Decoded]], convention: Any
) -> dict[str, dict[str, Any]]:
    """By stage, the figures over the temporal rows that have gold. Empty if none has."""
    if convention not in (None, *(known := get_args(Convention))):
        raise unknown("convention", convention, known)
    scheme = replace(file.scheme, convention=convention or file.scheme.convention)
    numbers, places, gold = {label: n for n, label in enumerate(scheme.labels())}, [], []
    for name, document in file.documents.items():
        for index, (pair, row) in enumerate(zip(document.pairs, document.rows, strict=True)):
            if pair.kind == TEMPORAL and row.get("gold") not in (None, ""):
                places.append((name, index))
                try:
                    gold.append(
                        numbers[
                            file.label(row["gold"], TEMPORAL, f"line {document.lines[pair.key]}")
                        ]
                    )
                except TempreError as error:
                    log.warning("%s is not scored against gold, because of %s", file.path, error)
                    return {}
    figures, kept = {}, counted(np.array(gold), scheme)
    for stage, results in stages.items() if gold else ():
        given = np.array([numbers[results[name].labels[index]] for name, index in places])
        figures[stage] = {
            **micro_scores(np.array(gold), given, scheme),
            "accuracy": 100 * int((given == gold)[kept].sum()) / max(int(kept.sum()), 1),
            "convention": scheme.convention,
            "pairs": int(kept.sum()),
            "violations": sum(result.violations for result in results.values()),
            **label_scores(np.array(gold), given, scheme),
        }
    return figures
