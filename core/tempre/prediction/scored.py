"""A document between scoring and decoding."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from tempre.arrays import Floats
from tempre.output.labelled_text import Relation
from tempre.scoring.calibration import Calibration
from tempre.temporal.document_problem import Decoded, DocumentProblem
from tempre.temporal.ordering import Ordering, likely_order, start_signs
from tempre.text.documents import (
    CAUSAL,
    KINDS,
    TEMPORAL,
    Document,
    Pair,
)


@dataclass(frozen=True)
class ScoredDocument:
    """A document, and its problem, whose first `scores` (P, width) are those of `asked`'s pairs.

    Those are the document's, then any with times or pins. If `both_ways`, their reverses follow.
    """

    document: Document
    asked: Document
    scores: Floats
    problem: DocumentProblem
    both_ways: bool
    whole: bool

    def pooled_scores(self) -> Floats:
        """(P, width), averaged over both directions if both were scored."""
        graph, count = self.problem.graph, len(self.asked.pairs)
        pooled = self.scores[:count].copy()
        for kind in (TEMPORAL, CAUSAL) if self.both_ways else ():
            own, inverses = graph.variables(kind), graph.scheme.inverse_indices(kind)
            own = own[own < count]
            mirrored = self.scores[graph.reverses()[own]][:, inverses]
            pooled[own, : len(inverses)] = (pooled[own, : len(inverses)] + mirrored) / 2
        return pooled

    @cached_property
    def preferred(self) -> list[str]:
        """If all events were scored, the order that the scores lean to."""
        if not self.whole:
            return []
        signs, pairs = start_signs(self.problem.graph.scheme), self.asked.pairs
        leanings = (
            self.pooled_scores()[:, : len(signs)] @ signs * [p.kind == TEMPORAL for p in pairs]
        )
        names = [event.id for event in sorted(self.asked.events, key=lambda event: event.start)]
        return likely_order(names, pairs, leanings)

    def ordering(self, result: Decoded) -> Ordering:
        answers = zip(self.asked.pairs, result.labels, strict=False)
        links = [
            *(Pair(p.source, p.target, own, p.kind) for p, own in answers),
            *result.between_dates,
        ]
        labelled = replace(self.asked, pairs=(), links=links)
        return Ordering(labelled, self.problem.graph.scheme, self.preferred)

    def relations(
        self, decoded: Decoded, pins: Collection[int], calibration: Calibration
    ) -> list[Relation]:
        pooled, scheme = self.pooled_scores(), self.problem.graph.scheme
        # The temperature was fitted to temporal pairs alone.
        calibrations = {
            TEMPORAL: calibration,
            CAUSAL: calibration.model_copy(update={"temperature": 1.0}),
        }
        names = {kind: scheme.labels(kind) for kind in KINDS}
        chances = {
            kind: own.probabilities(pooled[:, : len(names[kind])]).tolist()
            for kind, own in calibrations.items()
        }
        relations, rows = [], pooled.tolist()
        for row, (pair, label) in enumerate(zip(self.asked.pairs, decoded.labels, strict=False)):
            scores = dict(zip(names[pair.kind], rows[row], strict=False))
            probability = chances[pair.kind][row][names[pair.kind].index(label)]
            local = max((label, *scores), key=scores.__getitem__)
            relations.append(
                Relation(
                    pair.source,
                    pair.target,
                    label,
                    probability,
                    local,
                    pair.kind,
                    scores,
                    row in pins,
                )
            )
        return relations
