"""Reading `train.class_weights`."""

import math
from collections import Counter
from collections.abc import Iterable

from tempre.errors import TempreError
from tempre.temporal.schemes import Scheme, parse_label
from tempre.text.documents import KINDS

BALANCED = "balanced"


def label_weights(option: str | None, scheme: Scheme, labels: Iterable[str]) -> dict[str, float]:
    """The weight of each label that has one. `labels` are those of the training pairs."""
    if (option or "").strip().lower() == BALANCED:
        counts = Counter(labels)
        return {label: counts.total() / len(counts) / count for label, count in counts.items()}
    known, weights = [label for kind in KINDS for label in scheme.labels(kind)], {}
    for entry in filter(str.strip, (option or "").split(",")):
        name, _, number = entry.partition("=")
        try:
            weight = float(number)
        except ValueError:
            weight = math.nan
        if not 0 < weight < math.inf:
            raise TempreError(
                f"Cannot read {entry!r} in train.class_weights. Give {BALANCED}, or labels with "
                "weights above 0, like VAGUE=0.5,INCLUDES=2."
            )
        weights[parse_label(name, known)] = weight
    return weights
