"""The one way from documents to labels: find events, pair them, score, decode and order."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from tempre.arrays import Floats
from tempre.errors import TempreError
from tempre.output.labelled_text import Relation
from tempre.output.prediction import Prediction
from tempre.prediction import preparation
from tempre.scoring.calibration import Calibration
from tempre.scoring.detector import EventDetector, checked_events
from tempre.scoring.scorer import Scorer, checked_scores
from tempre.structured.problem import Status
from tempre.temporal.inference import DocumentProblem, Inference
from tempre.temporal.schemes import Scheme
from tempre.text.documents import CAUSAL, KINDS, TEMPORAL, Document, Pair, both_ways
from tempre.text.inline_marks import without_marks

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ScoredDocument:
    """A document, and its problem. Under symmetry, the problem goes on to the reversed pairs."""

    document: Document
    problem: DocumentProblem

    def pooled_scores(self) -> Floats:
        """The document's pairs' scores (P, width), averaged over both directions if both exist."""
        graph, count = self.problem.graph, len(self.document.pairs)
        scores = self.problem.structured.scores
        pooled = scores[:count].copy()
        for kind in (TEMPORAL, CAUSAL) if graph.symmetric else ():
            own, inverses = graph.variables(kind), graph.scheme.inverse_indices(kind)
            own = own[own < count]
            mirrored = scores[graph.reverses()[own]][:, inverses]
            pooled[own, : len(inverses)] = (pooled[own, : len(inverses)] + mirrored) / 2
        return pooled


@dataclass(frozen=True)
class Pipeline:
    """Training and evaluation have their events and pairs already, and enter at `scored`."""

    scorer: Scorer
    inference: Inference
    scheme: Scheme
    detector: EventDetector | None = None
    window: int = 1
    kinds: Collection[str] = KINDS
    calibration: Calibration = field(default_factory=Calibration)

    def predicted(self, documents: Sequence[Document]) -> list[Prediction | TempreError]:
        """Each document's result, or why it has none. An error before decoding is raised."""
        given, paired = self._prepared(documents)
        return [self._decoded(*each) for each in zip(given, self.scored(paired), strict=True)]

    def scored(self, documents: Sequence[Document]) -> list[ScoredDocument]:
        scheme, inference = self.scheme, self.inference
        asked = [both_ways(d, scheme) for d in documents] if inference.symmetric else documents
        scores = checked_scores(self.scorer, asked, scheme)
        return [
            ScoredDocument(document, inference.problem_for(whole.pairs, own, scheme, whole))
            for document, whole, own in zip(documents, asked, scores, strict=True)
        ]

    def _prepared(self, documents: Sequence[Document]) -> tuple[list[Document], list[Document]]:
        """Each document with its events: as it was given, and with pairs for the scorer."""
        given = list(documents)
        read = [preparation.with_bounded_sentences(without_marks(each)) for each in given]
        related = [[event.id for event in document.events] for document in read]
        bare = [n for n, document in enumerate(read) if document.tokens and not related[n]]
        if bare and self.detector:
            found = checked_events(self.detector, [read[n] for n in bare], self.scorer)
            for n, (events, related[n]) in zip(bare, found, strict=True):
                given[n] = read[n] = replace(read[n], events=events)
        return given, [
            d.with_pairs(self._pairs(d, ids)) for d, ids in zip(read, related, strict=True)
        ]

    def _pairs(self, document: Document, related: Sequence[str]) -> list[Pair]:
        given = document.pairs
        if document.pairs_of(CAUSAL) and CAUSAL not in self.kinds:
            log.warning("%s: leaving out causal pairs, which the run never learnt.", document.id)
            given = document.pairs_of()
        if document.pairs_of():
            return list(given)
        return [*preparation.window_pairs(document, related, self.window), *given]

    def _decoded(self, given: Document, scored: ScoredDocument) -> Prediction | TempreError:
        try:
            decoded = scored.problem.decode()
        except TempreError as error:
            return error
        if self.inference.decoder.enforces_constraints and not decoded.status.consistent:
            fix = "Raise decoder.time_limit" if decoded.status is Status.UNKNOWN else "Drop one"
            return TempreError(f"no labels were found that fit the constraint sets. {fix}.")
        read = scored.document
        events = [
            replace(
                event,
                attributes={
                    **event.attributes,
                    "tense": read.tense(event.id),
                    "polarity": read.polarity(event.id),
                },
            )
            for event in given.events
        ]
        relations = self._relations(scored, decoded.labels[: len(read.pairs)])
        pairs = tuple(Pair(r.source, r.target, r.label, r.kind) for r in relations)
        document = replace(given, events=tuple(events), pairs=pairs, links=())
        return Prediction(document, self.scheme, relations, decoded.status)

    def _relations(self, scored: ScoredDocument, labels: Sequence[str]) -> list[Relation]:
        pooled, scheme = scored.pooled_scores(), self.scheme
        # The temperature was fitted to temporal pairs alone.
        calibrations = {
            TEMPORAL: self.calibration,
            CAUSAL: self.calibration.model_copy(update={"temperature": 1.0}),
        }
        chances = {
            kind: own.probabilities(pooled[:, : len(scheme.labels(kind))]).tolist()
            for kind, own in calibrations.items()
        }
        relations = []
        for row, (pair, label) in enumerate(zip(scored.document.pairs, labels, strict=True)):
            names = scheme.labels(pair.kind)
            scores = dict(zip(names, pooled[row].tolist(), strict=False))
            probability = chances[pair.kind][row][names.index(label)]
            local = max((label, *names), key=scores.__getitem__)
            relations.append(
                Relation(pair.source, pair.target, label, probability, local, pair.kind, scores)
            )
        return relations
