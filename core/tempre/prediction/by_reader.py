"""The pipeline's steps for a reader. All guessing is in its reading, and what follows is exact."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np

from tempre.arrays import Floats
from tempre.output.labelled_text import Relation
from tempre.output.prediction import Prediction
from tempre.prediction import locating, mentions, notices, pairing, pinning, preparation, start_pins
from tempre.prediction.kept_reading import KeptReading
from tempre.prediction.pipeline import Pipeline
from tempre.prediction.silencing import told_reading
from tempre.prediction.stages import Posed, Read, Scored, relation_pairs
from tempre.scoring.calibration import Calibration
from tempre.scoring.reader import Reader, checked_readings
from tempre.scoring.reader_scorer import scores_of_order
from tempre.scoring.scorer import checked_scores
from tempre.scoring.tagger import tagged
from tempre.temporal.calendar.calendar import Calendar
from tempre.temporal.calendar.dates import Dates
from tempre.temporal.dating import Days
from tempre.temporal.document_problem import Decoded, PinConflict
from tempre.temporal.listing import Ends, listed
from tempre.temporal.schemes import START_POINTS
from tempre.text.documents import TEMPORAL, Document, Pair
from tempre.text.readings import Reading

log = logging.getLogger(__name__)

BEFORE, AFTER, SIMULTANEOUS, VAGUE = START_POINTS.labels()


class FormerRun(NamedTuple):
    """The run that once had this one's name, and whose ids stored corrections still have."""

    name: str
    pipeline: Callable[[], Pipeline]


@dataclass(frozen=True, kw_only=True)
class ByReader(Pipeline):
    """Labels compare the starts of events."""

    reader: Reader
    former: FormerRun | None = None

    def check(self, document: Document) -> None:
        notices.check_times(document, used=True)
        notices.note_unused_reading(document, self.reader)
        if self.reader.english_only:
            preparation.check_words(document.text)
            notices.note_language(document)

    def read(self, documents: Sequence[Document]) -> list[Read]:
        timed = [tagged(document, self.tagger) for document in documents]
        readings, texts = checked_readings(self.reader, timed), []
        for given, document, reading in zip(documents, timed, readings, strict=True):
            for notice in reading.notices:
                log.warning("%s: %s", given.id, notice)
            reading = mentions.with_given_values(told_reading(given, reading), given)
            document = mentions.with_mentions_of(document, reading)
            if self.former and not given.events and locating.has_former_ids(given):
                [then] = self.former.pipeline().read([given])
                document = locating.with_former_ids(
                    document, then.document.events, self.former.name
                )
            firsts = {} if given.events else reading.first_tellings()
            retellings = {name: first for name, first in firsts.items() if name != first}
            text = Read(
                document=document,
                reading=reading,
                retellings=retellings,
                paired=bool(given.pairs_of()),
            )
            texts.append(replace(text, document=document.with_pairs(self._pairs(text))))
        return texts

    def scored_again(self, given: Document, earlier: Reading) -> Scored:
        return replace(self, reader=KeptReading(earlier, given.text)).scored([given])[0]

    def _pairs(self, text: Read) -> Sequence[Pair]:
        document = text.document
        if (given := pairing.given_pairs(document, [TEMPORAL])) or not self.adds_pairs:
            return given
        if self.window is not None:
            return pairing.window_pairs(document, text.listed_events, self.window)
        if self.pair_scorer:
            return pairing.document_pairs(document, text.listed_events)
        return pairing.reading_pairs(document, text.listed_events, text.reading)

    def score(self, texts: Sequence[Read]) -> list[Scored]:
        if self.pair_scorer:
            scores = checked_scores(self.pair_scorer, [t.document for t in texts], self.scheme)
        else:
            scores = [scores_of_order(text.reading, text.document.pairs) for text in texts]
        return [Scored(**vars(text), scores=rows) for text, rows in zip(texts, scores, strict=True)]

    def pose(self, scored: Scored) -> Posed:
        """What dates order is held, so that no number of guesses can outvote one sure date."""
        text = start_pins.with_pins_resolved(scored)
        document, calendar = text.document, self._calendar(text)
        dates = calendar.dates()
        if not self.pair_scorer and self.adds_pairs and self.window is None and not text.paired:
            # A retelling that a pin has set apart needs pairs, so that its dates order it.
            if apart := scored.retellings.keys() - text.retellings.keys():
                every = pairing.reading_pairs(document, text.listed_events, text.reading)
                new = (pair for pair in every if apart & {pair.source, pair.target})
                document = document.with_pairs([*document.pairs, *new])
            far = pairing.date_pairs(document, text.listed_events, dates, calendar.before)
            document = document.with_pairs([*document.pairs, *far])
        added, pinned = pinning.pinned_pairs(document, start_pins.between_events(text), self.scheme)
        document = document.with_pairs([*document.pairs, *added])
        unscored = document.pairs[len(scored.scores) :]
        scores = np.concatenate([scored.scores, scores_of_order(text.reading, unscored)])
        held = _ordered_by(calendar, document.pairs)
        scores = _with_dates(scores, document.pairs, held, dates, self.reader.order_threshold)
        problem = self.inference.problem_for(document.pairs, scores, self.scheme, document)
        return Posed(
            document=document,
            reading=text.reading,
            retellings=text.retellings,
            scores=scores,
            problem=replace(problem, structured=problem.structured.pinned(held)),
            pinned=pinned,
            held=held.keys(),
            calendar=calendar,
        )

    def _calendar(self, text: Read) -> Calendar:
        document, times = text.document, text.reading.times
        meanings = self.tagger.meanings(document, [(time.start, time.end) for time in times])
        try:
            return Calendar(
                text.reading,
                {time.id: meaning for time, meaning in zip(times, meanings, strict=True)},
                document.date,
                date_at=document.date_at,
                pins=start_pins.for_the_calendar(text),
                scheme=start_pins.PIN_SCHEME,
                decoder=self.inference.decoder,
                date_threshold=self.reader.date_threshold,
                order_threshold=self.reader.order_threshold,
            )
        except PinConflict as conflict:
            as_given = {index: document.pins[index] for index in conflict.pins}
            raise pinning.in_words(PinConflict(as_given, conflict.sets), document) from None

    def date(self, posed: Posed, decoded: Decoded) -> Prediction:
        relations = posed.relations(decoded, Calibration())
        order = {ends: r.probability for r in relations if (ends := _earlier_first(r))}
        dates = cast(Calendar, posed.calendar).dates(order)
        days = {name: (date.earliest, date.latest) for name, date in dates.events.items()}
        groups = self._listing(posed, relations, days)
        fitting = _fitting(relations, groups)
        # Labels that are wanted as they are, cycles and all, still must not upset the list.
        if fitting != relations and decoded.status.consistent and not posed.problem.cycle(decoded):
            relations = fitting
        dates = mentions.with_durations(dates, posed.document)
        of_times = mentions.time_relations(posed, dates)
        document = replace(
            mentions.described_by(posed.document, posed.reading, dates),
            pairs=tuple(relation_pairs(fitting)),
            links=tuple(relation_pairs(r for r in of_times if r.label not in self.scheme.labels())),
        )
        return Prediction(
            *(document, self.scheme, relations, decoded.status, of_times, days),
            preferred=[name for group in groups for name in group],
            reading=posed.reading,
            dates=dates,
        )

    def _listing(
        self, posed: Posed, relations: Sequence[Relation], days: Mapping[str, Days]
    ) -> list[list[str]]:
        likely = {} if self.pair_scorer else dict(posed.reading.order)
        chances = Calibration().probabilities(posed.scores)[:, :2].tolist()
        for pair, (before, after) in zip(posed.document.pairs, chances, strict=True):
            likely[pair.source, pair.target], likely[pair.target, pair.source] = before, after
        claims = [_earlier_first(relation) for relation in relations]
        return listed(
            posed.listed_events,
            days,
            fixed=filter(None, (claims[row] for row in (*posed.held, *posed.pinned))),
            labelled=filter(None, claims),
            together=((r.source, r.target) for r in relations if r.label == SIMULTANEOUS),
            likely=likely,
        )

    def note(self, prediction: Prediction) -> None:
        notices.note_missing_date(prediction)
        for clash in prediction.clashes():
            notices.log.warning("%s: %s", prediction.id, clash)


def _ordered_by(calendar: Calendar, pairs: Sequence[Pair]) -> dict[int, int]:
    """By a pair's place, the index of the label that the calendar gives it: BEFORE or AFTER."""
    held = {}
    for row, pair in enumerate(pairs):
        if calendar.before(pair.source, pair.target):
            held[row] = 0
        elif calendar.before(pair.target, pair.source):
            held[row] = 1
    return held


def _with_dates(
    scores: Floats, pairs: Sequence[Pair], held: Mapping[int, int], dates: Dates, of_offsets: float
) -> Floats:
    """(P, 4). An order that two dates give is at least as likely as that both are right."""
    rows, labels, places = list(held), list(held.values()), np.arange(len(held))
    sure = {name: date.probability or of_offsets for name, date in dates.events.items()}
    least = np.array([sure[pairs[row].source] * sure[pairs[row].target] for row in rows])
    chances = Calibration().probabilities(scores[rows])
    before = chances[places, labels]
    raised = np.maximum(before, least)
    chances *= ((1 - raised) / np.maximum(1 - before, 1e-12))[:, None]
    chances[places, labels] = raised
    scores = scores.copy()
    scores[rows] = chances
    return scores


def _earlier_first(relation: Relation) -> Ends | None:
    if relation.label == BEFORE:
        return relation.source, relation.target
    return (relation.target, relation.source) if relation.label == AFTER else None


def _fitting(relations: Sequence[Relation], groups: Sequence[Sequence[str]]) -> list[Relation]:
    """A label that the list goes against becomes VAGUE. Days that follow from the order, or from
    far apart in a long text, can be against one that the decoder had no cause to change."""
    ranks = {name: rank for rank, group in enumerate(groups) for name in group}
    fitting = []
    for relation in relations:
        gap = ranks[relation.target] - ranks[relation.source]
        if relation.label not in (VAGUE, BEFORE if gap > 0 else AFTER if gap else SIMULTANEOUS):
            relation = replace(relation, label=VAGUE, probability=relation.scores[VAGUE])
        fitting.append(relation)
    return fitting
