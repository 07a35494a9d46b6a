"""The pipeline's steps for a run with a scorer: the reader `rules`.

A detector finds the events, and each event is scored against the times as against other events.
So the reading is known only at the end, when it is read off the decoded relations.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from tempre.arrays import Floats
from tempre.errors import TempreError
from tempre.output.prediction import Prediction
from tempre.plugins.registry import load_plugin
from tempre.prediction import locating, notices, pairing, pinning, preparation, rule_dates
from tempre.prediction.attributes import described
from tempre.prediction.pipeline import Pipeline
from tempre.prediction.silencing import told_events
from tempre.prediction.stages import Posed, Read, Scored, relation_pairs
from tempre.scoring.calibration import Calibration
from tempre.scoring.detector import EventDetector, checked_events
from tempre.scoring.scorer import Scorer, checked_scores
from tempre.scoring.tagger import tagged
from tempre.temporal.document_problem import Decoded
from tempre.temporal.inference import DATE_CONSTRAINTS, Inference
from tempre.temporal.ordering import Ordering, likely_order, start_signs
from tempre.text.documents import (
    COUNTED_FOR,
    KINDS,
    TEMPORAL,
    Document,
    Mention,
    Pair,
    both_ways,
    event_pairs,
    free_ids,
    has_time,
    with_events,
    with_times,
)


@dataclass(frozen=True, kw_only=True)
class ByRules(Pipeline):
    """`kinds` are the kinds of pair that the scorer has learnt."""

    scorer: Scorer
    detector: EventDetector | None = None
    kinds: Collection[str] = KINDS
    calibration: Calibration = field(default_factory=Calibration)

    def check(self, document: Document) -> None:
        preparation.check_words(document.text)
        notices.check_times(document, self.scorer.handles_times or bool(document.pins))
        notices.note_unused_reading(document)
        if not document.events and document.text.strip() and self.detector is None:
            raise TempreError(
                "the text has no marked events, and the run has no event detector. Mark them "
                "like <e>this</e>, or train without train.detect_events=false."
            )
        if not document.events:
            notices.note_language(document)

    def read(self, documents: Sequence[Document]) -> list[Read]:
        bounded = [preparation.with_bounded_sentences(tagged(d, self.tagger)) for d in documents]
        texts = []
        for document, related in self._with_events(bounded):
            document = _with_counted_days(document, self.scorer.inferred_days(document))
            texts.append(Read(document=document.with_pairs(self._pairs(document, related))))
        return texts

    def _with_events(self, documents: Sequence[Document]) -> list[tuple[Document, list[str]]]:
        """Each document, and the ids of the events to pair within a window."""
        found = [(document, [event.id for event in document.events]) for document in documents]
        bare = [n for n, d in enumerate(documents) if d.tokens and not d.events]
        if bare and self.detector:
            detected = checked_events(self.detector, [documents[n] for n in bare], self.scorer)
            for n, (events, related) in zip(bare, detected, strict=True):
                told = told_events(documents[n], events)
                silent = {event.id for event in events} - {event.id for event in told}
                found[n] = with_events(documents[n], told), [e for e in related if e not in silent]
        return found

    def _pairs(self, document: Document, related: Sequence[str]) -> list[Pair]:
        pairs = [*pairing.given_pairs(document, self.kinds)]
        if self.adds_pairs and not document.pairs_of():
            if self.window is None:
                pairs[:0] = pairing.document_pairs(document, [e.id for e in document.events])
            else:
                pairs[:0] = pairing.window_pairs(document, related, self.window)
        if self.scorer.handles_times:
            pairs += pairing.time_pairs(document.with_pairs(pairs))
        return pairs

    def score(self, texts: Sequence[Read]) -> list[Scored]:
        mirrored = self.inference.symmetric and not self.scorer.whole_document
        asked = [both_ways(t.document, self.scheme) if mirrored else t.document for t in texts]
        scores = checked_scores(self.scorer, asked, self.scheme)
        if self.pair_scorer:
            between_events = [document.with_pairs(event_pairs(document)) for document in asked]
            others = checked_scores(self.pair_scorer, between_events, self.scheme)
            for document, rows, other in zip(asked, scores, others, strict=True):
                rows[np.logical_not(has_time(document))] = other
        return [
            Scored(document=text.document, scores=rows, mirrored=mirrored)
            for text, rows in zip(texts, scores, strict=True)
        ]

    def pose(self, scored: Scored) -> Posed:
        def variables(document: Document) -> Document:
            return both_ways(document, self.scheme) if scored.mirrored else document

        document = locating.with_pins_located(scored.document)
        document = pinning.with_pins_resolved(document, self.scheme)
        added, pinned = pinning.pinned_pairs(document, document.pins, self.scheme)
        document = document.with_pairs([*document.pairs, *added])
        whole, scores = variables(document), scored.scores
        if added:
            scores = _rearranged(scores, variables(scored.document).pairs, whole.pairs)
        weighted = scores * pairing.pair_weights(whole, scores, self.scheme)[:, None]
        problem = self._inference_for(whole).problem_for(whole.pairs, weighted, self.scheme, whole)
        return Posed(
            document=document,
            scores=scores,
            mirrored=scored.mirrored,
            problem=problem,
            pinned=pinned,
        )

    def _inference_for(self, document: Document) -> Inference:
        """A date in a pin means little unless the calendar holds too."""
        inference, times = self.inference, {time.id for time in document.times}
        if inference.reads_dates or not any({p.source, p.target} & times for p in document.pins):
            return inference
        return Inference(
            inference.decoder, [*inference.sets, load_plugin("constraints", DATE_CONSTRAINTS)]
        )

    def date(self, posed: Posed, decoded: Decoded) -> Prediction:
        asked = posed.document
        relations = posed.relations(
            decoded, Calibration() if self.pair_scorer else self.calibration
        )
        timed = has_time(asked)
        of_events = list(compress(relations, np.logical_not(timed)))
        of_times = list(compress(relations, timed))
        document = replace(
            asked,
            events=tuple(_with_grammar(event, asked) for event in asked.events),
            pairs=tuple(relation_pairs(of_events)),
            links=(*relation_pairs(of_times), *decoded.between_dates),
        )
        days = rule_dates.days_of(document, relations, self.scheme) if decoded.days else {}
        reading, dates = rule_dates.explained(asked, of_events, of_times, days, self.scheme)
        return Prediction(
            *(document, self.scheme, of_events, decoded.status, of_times, days),
            preferred=self._preferred(posed),
            reading=rule_dates.with_statuses(reading, document),
            dates=dates,
        )

    def note(self, prediction: Prediction) -> None:
        if self.scorer.handles_times:
            notices.note_unresolved(prediction.document)
            notices.note_contradictions(prediction)

    def listed(self, posed: Posed, decoded: Decoded) -> list[str]:
        answers = zip(posed.document.pairs, decoded.labels, strict=False)
        links = [Pair(pair.source, pair.target, label, pair.kind) for pair, label in answers]
        labelled = replace(posed.document, pairs=(), links=[*links, *decoded.between_dates])
        return list(Ordering(labelled, self.scheme, self._preferred(posed)).spans)

    def _preferred(self, posed: Posed) -> list[str]:
        """If all events were scored, the order that the scores lean to."""
        if not self.scorer.whole_document:
            return []
        document, signs = posed.document, start_signs(self.scheme)
        temporal = [pair.kind == TEMPORAL for pair in document.pairs]
        leanings = posed.pooled_scores()[:, : len(signs)] @ signs * temporal
        names = pairing.in_text_order(document, [event.id for event in document.events])
        return likely_order(names, document.pairs, leanings)


def _with_counted_days(document: Document, days: Mapping[str, str]) -> Document:
    """A scorer gets the days that it counted as times without words, to score like any other."""
    counted = [
        Mention(name, 0, 0, {"type": "DATE", "value": day, COUNTED_FOR: event})
        for (event, day), name in zip(days.items(), free_ids(document, "t"), strict=False)
    ]
    return with_times(document, [*document.times, *counted]) if counted else document


def _rearranged(scores: Floats, scored: Sequence[Pair], wanted: Sequence[Pair]) -> Floats:
    """(P, width) for the pairs that are wanted. One that only a pin names has no score."""
    places = {pair.key: place for place, pair in enumerate(scored)}
    return np.pad(scores, ((0, 1), (0, 0)))[[places.get(pair.key, -1) for pair in wanted]]


def _with_grammar(event: Mention, document: Document) -> Mention:
    name = event.id
    return described(
        event, document.tense(name), document.polarity(name), document.hypothetical(name)
    )
