"""Scorers are held to shapes, seeding, learning a tiny corpus, and saving and loading."""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tempre.arrays import Floats
from tempre.logs import quiet_training
from tempre.plugins.base import parse_options
from tempre.plugins.settings import section
from tempre.scoring.options import TrainOptions
from tempre.scoring.scorer import Context, Scorer, checked_scores
from tempre.temporal.schemes import INTERVALS, START_POINTS, Scheme
from tempre.testing.stories import stories
from tempre.testing.suite import Suite, require, require_no_pickles
from tempre.text.documents import Document

# Guessing gets a third right.
LEAST_ACCURACY = 0.8
# Only a scorer that has not learnt in the first number of epochs is given the second.
EPOCHS = (6, 60)
# Another batch changes the rounding of half-precision arithmetic.
BATCH_TOLERANCE = 0.05


class ScorerSuite(Suite):
    def check_scores_have_the_right_shape(self) -> None:
        _scores(self._brief, stories(INTERVALS), INTERVALS)
        _scores(self._fit(START_POINTS, 1), stories(START_POINTS), START_POINTS)

    def check_same_seed_gives_same_scores(self) -> None:
        first, second = (_scores(s, self._stories) for s in (self._brief, self._fit(INTERVALS, 1)))
        require(
            np.allclose(first, second, atol=1e-6),
            "Two fits with one seed score differently. Draw all chance from context.seed.",
        )

    def check_learns_a_tiny_corpus(self) -> str | None:
        if not self.plugin.needs_training:
            return "it needs no training"
        pairs = [pair for document in self._stories for pair in document.pairs]
        gold = np.array([INTERVALS.labels(pair.kind).index(str(pair.label)) for pair in pairs])
        temporal = [pair.kind == "temporal" for pair in pairs]
        for epochs in EPOCHS:
            best = _scores(self._fit(INTERVALS, epochs), self._stories).argmax(axis=1)
            if (accuracy := (best == gold)[temporal].mean()) >= LEAST_ACCURACY:
                return None
        raise AssertionError(
            f"It labels {accuracy:.0%} of its own training pairs rightly, and should reach "
            f"{LEAST_ACCURACY:.0%}. Look at its row and column order, or the learning rate."
        )

    def check_scores_depend_on_the_document_alone(self) -> None:
        documents = self._stories[:5]
        together = _scores(self._brief, documents)
        again = _scores(self._brief, documents)
        require(np.allclose(together, again, atol=1e-6), "Scoring twice gives different scores.")
        alone = np.concatenate([_scores(self._brief, [document]) for document in documents])
        require(
            np.abs(together - alone).max() <= BATCH_TOLERANCE * np.abs(together).max(),
            "A document's scores change with the others beside it. Look at row order and padding.",
        )

    def check_scores_the_same_after_loading(self) -> str | None:
        require(self._same_when_loaded(sort_keys=False), "The loaded scorer gives other scores.")
        if self._same_when_loaded(sort_keys=True):
            return None
        return "but not if the keys of its JSON are sorted, so store what has an order as a list"

    def _same_when_loaded(self, sort_keys: bool) -> bool:
        restored = self.new_plugin()
        with TemporaryDirectory() as scratch:
            (written := Path(scratch, "written")).mkdir()
            self._brief.save(written)
            for path in written.rglob("*.json") if sort_keys else ():
                with suppress(ValueError):
                    path.write_text(json.dumps(json.loads(path.read_bytes()), sort_keys=True))
            # A run's folder is renamed once it is whole, and users move it too.
            restored.load(written.rename(Path(scratch, "moved")), Context(scheme=INTERVALS))
            before, after = (_scores(s, self._stories) for s in (self._brief, restored))
        return np.allclose(before, after, atol=1e-5)

    def check_saves_no_pickles(self) -> None:
        with TemporaryDirectory() as scratch:
            self._brief.save(Path(scratch))
            require_no_pickles(Path(scratch))

    @cached_property
    def _stories(self) -> list[Document]:
        return stories(INTERVALS)

    @cached_property
    def _brief(self) -> Scorer:
        return self._fit(INTERVALS, 1)

    def _fit(self, scheme: Scheme, epochs: int) -> Scorer:
        scorer: Scorer = self.new_plugin()
        brief = {"train.epochs": epochs, "train.patience": epochs}
        settings = {**scorer.defaults("conformance"), **brief, **self.settings}
        training = parse_options(TrainOptions, section(settings, "train"), "train")
        documents = stories(scheme) if scorer.needs_training else []
        with quiet_training(logging.WARNING):
            scorer.fit(
                Context(scheme=scheme, train=documents, dev=documents[:3], training=training)
            )
        return scorer


def _scores(scorer: Scorer, documents: Sequence[Document], scheme: Scheme = INTERVALS) -> Floats:
    return np.concatenate(checked_scores(scorer, documents, scheme))
