"""Finding a batch of documents' events, scoring their pairs and decoding them."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from tempre.data.documents import Document, Pair
from tempre.errors import TempreError
from tempre.learning.evaluation import Scored, score_documents
from tempre.learning.runs import Run
from tempre.learning.scorer import Scorer
from tempre.plugins.settings import Settings
from tempre.prediction import preparation
from tempre.prediction.inline_marks import without_marks
from tempre.prediction.result import Prediction, Relation
from tempre.structured.decoder import Decoder
from tempre.structured.exact import ExactDecoder
from tempre.structured.problem import Status
from tempre.temporal.inference import DEFAULT_DECODER, TIMELINE_CONSTRAINTS, Constraints
from tempre.temporal.schemes import CAUSAL, TEMPORAL

log = logging.getLogger(__name__)

# Tells an error that any text would meet from one that lies in a document.
_HARMLESS = Document("test", "The rain <e>stopped</e> before the match <e>began</e>.")


class Predictor:
    """A run, with the choices that hold for all of a job's documents."""

    def __init__(
        self,
        run: Run,
        decoder: str | Decoder | None,
        constraints: Constraints | None,
        settings: Settings,
        window: int | None,
    ) -> None:
        if window is not None and window < 0:
            raise TempreError(f"The window cannot be {window}. Give 0 or more sentences.")
        self.run = run
        self.window = run._manifest.sentence_window if window is None else window
        if constraints is None:
            constraints = [*(own.name for own in run._manifest.constraints), TIMELINE_CONSTRAINTS]
        if decoder is None and not isinstance(run._inference(None, [], {}).decoder, ExactDecoder):
            decoder = DEFAULT_DECODER
        self.inference = run._inference(decoder, constraints, settings)

    @cached_property
    def scorer(self) -> Scorer:
        scorer = self.run._private_scorer
        scorer.check()
        return scorer

    def one(self, text: str | Document, events: Sequence[tuple[int, int]] | None) -> Prediction:
        if not isinstance(text, str | Document):
            raise TempreError(
                f"A run takes a string or a Document, not a {type(text).__name__}. "
                "For files, use tempre.predict_files."
            )
        document = Document("text", text) if isinstance(text, str) else text
        if events is not None:
            document = preparation.with_spans(document, events)
            if not document.events:
                return Prediction(document, self.run.scheme)
        [outcome] = self.many([document])
        if isinstance(outcome, TempreError):
            raise TempreError(f"Cannot predict: {outcome}")
        return outcome

    def many(self, documents: Sequence[Document]) -> list[Prediction | TempreError]:
        """A result for each document, or the reason why it has none.

        An error that is no document's fault is raised, since it would meet every other too.
        """
        self.scorer, self.run._detector()
        checked = [*map(self._checked, documents)]
        sound = [each for each in checked if isinstance(each, Document)]
        outcomes = self._together(sound)
        if len(sound) > 1 and all(isinstance(each, TempreError) for each in outcomes):
            probes = [preparation.with_marked_events(_HARMLESS), sound[0], sound[-1]]
            tried = (self._together([probe])[0] for probe in probes)
            if all(isinstance(each, TempreError) for each in tried):
                raise TempreError(f"No document can be predicted: {outcomes[0]}")
            outcomes = self._in_halves(sound)
        remaining = iter(outcomes)
        return [next(remaining) if isinstance(each, Document) else each for each in checked]

    def _checked(self, document: Document) -> Document | TempreError:
        """The document with its marked events."""
        try:
            preparation.check_text(document.text)
            given = preparation.with_marked_events(document)
        except TempreError as error:
            return error
        if not given.events and given.text.strip() and self.run._detector() is None:
            return TempreError(
                "the text has no marked events, and the run has no event detector. Mark them "
                "like <e>this</e>, or train without train.detect_events=false."
            )
        if not given.events and preparation.in_another_script(given.text):
            log.warning("%s is not in Latin script, and tempre reads only English.", given.id)
        return given

    def _together(self, documents: Sequence[Document]) -> list[Prediction | TempreError]:
        try:
            given, paired = self._prepared(documents)
            scored = score_documents(self.scorer, self.inference, paired, self.run.scheme)
        except TempreError as error:
            return [error] * len(documents)
        return [self._decoded(*each) for each in zip(given, scored, strict=True)]

    def _in_halves(self, documents: Sequence[Document]) -> list[Prediction | TempreError]:
        found = []
        for half in documents[: len(documents) // 2], documents[len(documents) // 2 :]:
            outcomes = self._together(half)
            shared = len(half) > 1 and outcomes[0] is outcomes[1]
            found += self._in_halves(half) if shared else outcomes
        return found

    def _prepared(self, documents: Sequence[Document]) -> tuple[list[Document], list[Document]]:
        """Each document with its events: as it was given, and with pairs for the scorer."""
        given = list(documents)
        read = [preparation.with_bounded_sentences(without_marks(each)) for each in given]
        related = [[event.id for event in document.events] for document in read]
        bare = [n for n, document in enumerate(read) if document.tokens and not related[n]]
        if bare and (detector := self.run._detector()):
            found = detector.detect(self.scorer, [read[n] for n in bare])
            for n, (events, related[n]) in zip(bare, found, strict=True):
                given[n] = read[n] = replace(read[n], events=tuple(events))
        return given, [
            d.with_pairs(self._pairs(d, ids)) for d, ids in zip(read, related, strict=True)
        ]

    def _pairs(self, document: Document, related: Sequence[str]) -> list[Pair]:
        given = document.pairs
        if document.pairs_of(CAUSAL) and CAUSAL not in self.run._manifest.kinds:
            log.warning("%s: leaving out causal pairs, which the run never learnt.", document.id)
            given = document.pairs_of()
        if document.pairs_of():
            return list(given)
        return [*preparation.window_pairs(document, related, self.window), *given]

    def _decoded(self, given: Document, scored: Scored) -> Prediction | TempreError:
        try:
            decoded = scored.posed.decode()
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
        return Prediction(document, self.run.scheme, relations, decoded.status)

    def _relations(self, scored: Scored, labels: Sequence[str]) -> list[Relation]:
        pooled, scheme = scored.pooled_scores(), self.run.scheme
        # The temperature was fitted to temporal pairs alone.
        calibration = self.run._calibration()
        calibrations = {
            TEMPORAL: calibration,
            CAUSAL: calibration.model_copy(update={"temperature": 1.0}),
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
