"""The one way from documents to labels: find mentions, pair them, score, decode and order."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tempre.arrays import Floats
from tempre.errors import TempreError
from tempre.output.prediction import Prediction
from tempre.plugins.registry import load_plugin
from tempre.prediction import notices, pairing, pinning, preparation
from tempre.prediction.assembly import assembled
from tempre.prediction.scored import ScoredDocument
from tempre.scoring.calibration import Calibration
from tempre.scoring.detector import EventDetector, checked_events
from tempre.scoring.scorer import Scorer, checked_scores
from tempre.scoring.tagger import TimeTagger, tagged
from tempre.structured.problem import Status
from tempre.temporal.document_problem import PinConflict
from tempre.temporal.inference import DATE_CONSTRAINTS, Inference
from tempre.temporal.schemes import Scheme
from tempre.text.documents import (
    CAUSAL,
    KINDS,
    Document,
    Pair,
    both_ways,
    event_pairs,
    has_time,
    with_events,
)
from tempre.text.inline_marks import without_marks

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pipeline:
    """Training and evaluation have their events and pairs already, and enter at `scored`.

    Without a `window`, a scorer of whole documents gets pairs from the whole text. A
    `pair_scorer` scores the pairs of events instead of `scorer`, which keeps those with times.
    """

    scorer: Scorer
    inference: Inference
    scheme: Scheme
    detector: EventDetector | None = None
    window: int | None = None
    kinds: Collection[str] = KINDS
    calibration: Calibration = field(default_factory=Calibration)
    tagger: TimeTagger | None = None
    pair_scorer: Scorer | None = None

    def predicted(self, documents: Sequence[Document]) -> list[Prediction | TempreError]:
        """Each document's result, or why it has none. An error before decoding is raised."""
        given, paired = self._prepared(documents)
        return [self._decoded(*each) for each in zip(given, self.scored(paired), strict=True)]

    def scored(self, documents: Sequence[Document]) -> list[ScoredDocument]:
        scheme, scorer = self.scheme, self.scorer
        mirrored = self.inference.symmetric and not scorer.whole_document
        asked = [
            d.with_pairs([*d.pairs, *pairing.time_pairs(d)]) if scorer.handles_times else d
            for d in documents
        ]
        every = [both_ways(d, scheme) for d in asked] if mirrored else asked
        scored = []
        for document, own, whole, scores in zip(
            documents, asked, every, self._scores(every), strict=True
        ):
            if added := pinning.pinned_pairs(own, scheme)[0]:
                # A pair that only a pin names has no score.
                places = {pair.key: place for place, pair in enumerate(whole.pairs)}
                own = own.with_pairs([*own.pairs, *added])
                whole = both_ways(own, scheme) if mirrored else own
                padded = np.pad(scores, ((0, 1), (0, 0)))
                scores = padded[[places.get(pair.key, -1) for pair in whole.pairs]]
            weighted = scores * pairing.pair_weights(whole, scores, scheme)[:, None]
            problem = self._inference_for(whole).problem_for(whole.pairs, weighted, scheme, whole)
            scored.append(
                ScoredDocument(document, own, scores, problem, mirrored, scorer.whole_document)
            )
        return scored

    def _scores(self, documents: Sequence[Document]) -> list[Floats]:
        scores = checked_scores(self.scorer, documents, self.scheme)
        if self.pair_scorer:
            asked = [document.with_pairs(event_pairs(document)) for document in documents]
            others = checked_scores(self.pair_scorer, asked, self.scheme)
            for document, own, other in zip(documents, scores, others, strict=True):
                own[np.logical_not(has_time(document))] = other
        return scores

    def _inference_for(self, document: Document) -> Inference:
        """A date in a pin means little unless the calendar holds too."""
        inference, times = self.inference, {time.id for time in document.times}
        if inference.reads_dates or not any({p.source, p.target} & times for p in document.pins):
            return inference
        return Inference(
            inference.decoder, [*inference.sets, load_plugin("constraints", DATE_CONSTRAINTS)]
        )

    def _prepared(self, documents: Sequence[Document]) -> tuple[list[Document], list[Document]]:
        """Each document with its events and times: as it was given, and with pairs to score."""
        given = [tagged(each, self.tagger) if self.tagger else each for each in documents]
        read = [preparation.with_bounded_sentences(without_marks(each)) for each in given]
        related = [[event.id for event in document.events] for document in read]
        bare = [n for n, document in enumerate(read) if document.tokens and not related[n]]
        if bare and self.detector:
            found = checked_events(self.detector, [read[n] for n in bare], self.scorer)
            for n, (events, related[n]) in zip(bare, found, strict=True):
                given[n] = read[n] = with_events(read[n], events)
        for n, days in enumerate(map(self.scorer.inferred_days, read)):
            given[n], read[n] = (pairing.with_inferred_days(d, days) for d in (given[n], read[n]))
        given, read = (
            [pinning.with_pins_resolved(d, self.scheme) for d in own] for own in (given, read)
        )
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
        if self.window is None:
            return [*pairing.document_pairs(document), *given]
        return [*preparation.window_pairs(document, related, self.window), *given]

    def _decoded(self, given: Document, scored: ScoredDocument) -> Prediction | TempreError:
        pins = pinning.pinned_pairs(scored.asked, self.scheme)[1]
        try:
            decoded = scored.problem.decode(pins)
        except PinConflict as conflict:
            return pinning.in_words(conflict, scored.asked)
        except TempreError as error:
            return error
        if self.inference.decoder.enforces_constraints and not decoded.status.consistent:
            fix = "Raise decoder.time_limit" if decoded.status is Status.UNKNOWN else "Drop one"
            why = f" {decoded.conflict}" if decoded.conflict else ""
            return TempreError(f"no labels were found that fit the constraint sets.{why} {fix}.")
        prediction = assembled(
            given,
            scored.asked,
            scored.relations(
                decoded, pins, Calibration() if self.pair_scorer else self.calibration
            ),
            decoded,
            self.scheme,
            scored.preferred,
        )
        if pins:
            unpinned = scored.problem.decode()
            free = list(
                scored.ordering(
                    replace(unpinned, labels=unpinned.labels[: self._scored_count(scored)])
                ).spans
            )
            named = {end for pin in scored.asked.pins for end in (pin.source, pin.target)}
            prediction = replace(
                prediction, moved=pinning.moved(free, list(prediction.ordering.spans), named)
            )
        if self.scorer.handles_times:
            notices.note_unresolved(given)
            notices.note_contradictions(prediction)
        return prediction

    def _scored_count(self, scored: ScoredDocument) -> int:
        """How many of the pairs are not there for a pin alone."""
        document = scored.document
        return len(document.pairs) + self.scorer.handles_times * len(pairing.time_pairs(document))
