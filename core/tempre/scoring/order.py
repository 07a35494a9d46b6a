"""Order: how much of a gold timeline a reader of the predicted one gets right."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tempre.temporal.schemes import Scheme
from tempre.text.documents import Document

# Pairs at most this many sentences apart are near.
NEAR = 1


def order_scores(
    timelines: Iterable[tuple[Document, Sequence[str]]], scheme: Scheme
) -> dict[str, Any]:
    """Of the gold BEFORE and AFTER pairs of events, the share that each timeline lists so.

    A pair with an unlisted event is wrong. `reading` is the share that the text has so. A figure
    without pairs is left out.
    """
    forced = scheme.entailments()
    end = int(any(".end" in meaning for meaning in scheme.meanings.values()))
    signs = np.sign(forced[:, end, 2]) - np.sign(forced[:, 2 + end, 0])
    sign_of = dict(zip(scheme.labels(), signs.tolist(), strict=True))
    rows = []
    for gold, listed in timelines:
        ranks = {name: rank for rank, name in enumerate(listed)}
        starts = {event.id: event.start for event in gold.events}
        for pair in gold.pairs_of():
            if (sign := sign_of[str(pair.label)]) and {pair.source, pair.target} <= starts.keys():
                first, second = (pair.source, pair.target)[::sign]
                right = ranks.get(first, np.inf) < ranks.get(second, -1)
                apart = abs(gold.sentence_of(first) - gold.sentence_of(second))
                rows.append((right, starts[first] < starts[second], apart <= NEAR))
    right, reading, near = np.array(rows, dtype=bool).reshape(-1, 3).T
    parts = {"order": right, "near": right[near], "far": right[~near], "reading": reading}
    shares = {name: 100 * float(own.mean()) for name, own in parts.items() if len(own)}
    return {**shares, "pairs": len(rows), "near_pairs": int(near.sum())}
