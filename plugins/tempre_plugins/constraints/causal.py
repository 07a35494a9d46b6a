"""The temporal-causal constraint."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np

import tempre

log = logging.getLogger(__name__)


class Causal(tempre.ConstraintSet):
    """A cause is BEFORE its effect."""

    def review(self, documents: Sequence[Sequence[tempre.Pair]], scheme: tempre.Scheme) -> None:
        if not any(pair.kind == "causal" for pairs in documents for pair in pairs):
            log.warning("The data has no causal pairs, so the constraint set causal does nothing.")
        elif not {"BEFORE", "AFTER"} <= set(scheme.labels()):
            raise tempre.TempreError(
                f"causal needs the labels BEFORE and AFTER, which the scheme {scheme.name} lacks. "
                "Leave causal out of the constraints."
            )

    def constraints(self, graph: tempre.PairGraph) -> Iterator[tempre.Table]:
        causal = graph.variables("causal")
        if graph.symmetric:
            causal = causal[causal < graph.reverses()[causal]]
        sources, targets = graph.sources[causal], graph.targets[causal]
        along = graph.find(sources, targets)
        against = graph.find(targets, sources)
        if graph.symmetric:
            against[along >= 0] = -1
        labels = np.array(graph.scheme.labels())
        # The rows of the table are CAUSES and CAUSED_BY.
        allowed = np.array([labels == "BEFORE", labels == "AFTER"])
        for temporal, table in ((along, allowed), (against, allowed[::-1])):
            if (listed := temporal >= 0).any():
                yield tempre.Table(np.column_stack([causal[listed], temporal[listed]]), table)
