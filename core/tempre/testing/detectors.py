"""Event detectors are held to valid spans, seeding, learning, and saving and loading."""

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

from tempre.logs import quiet_training
from tempre.scoring.detector import EventDetector, checked_events
from tempre.scoring.scorer import Context
from tempre.temporal.schemes import INTERVALS
from tempre.testing.stories import stories
from tempre.testing.suite import Suite, require, require_no_pickles
from tempre.text.documents import Document

LEAST_SHARE = 0.8
_WITHOUT_ENCODER: Any = SimpleNamespace(token_vectors=lambda documents: None)


class DetectorSuite(Suite):
    def check_takes_any_text(self) -> None:
        texts = ["", " \n", "...", "\U0001f327 Zo\u00eb waits.\r\n\r\nShe reads"]
        _found(self._fitted, texts)

    def check_finds_the_events_it_learnt(self) -> None:
        found = _found(self._fitted, self._texts)
        gold = {(d.text, e.start, e.end) for d in stories(INTERVALS) for e in d.events}
        share = len(gold & {each[:3] for each in found}) / len(gold)
        require(share >= LEAST_SHARE, f"It finds {share:.0%} of its own training events.")
        require(any(paired for *_, paired in found), "It pairs no event, so no timeline results.")

    def check_finds_the_same_again(self) -> None:
        again = self._fit()
        alone = {each for text in self._texts for each in _found(again, [text])}
        require(
            alone == _found(self._fitted, self._texts),
            "A second fit finds other events in single documents. Draw all chance from "
            "context.seed, and keep documents apart.",
        )

    def check_finds_the_same_after_loading(self) -> None:
        restored = self.new_plugin()
        with TemporaryDirectory() as scratch:
            self._fitted.save(Path(scratch))
            require_no_pickles(Path(scratch))
            restored.load(Path(scratch), Context(scheme=INTERVALS))
            same = _found(restored, self._texts) == _found(self._fitted, self._texts)
        require(same, "The loaded detector finds other events.")

    @cached_property
    def _texts(self) -> list[str]:
        return [story.text for story in stories(INTERVALS)]

    @cached_property
    def _fitted(self) -> EventDetector:
        return self._fit()

    def _fit(self) -> EventDetector:
        detector: EventDetector = self.new_plugin()
        with quiet_training(logging.WARNING):
            detector.fit(Context(scheme=INTERVALS, train=stories(INTERVALS) * 4), _WITHOUT_ENCODER)
        return detector


def _found(detector: EventDetector, texts: Sequence[str]) -> set[tuple[str, int, int, bool]]:
    documents = [Document(str(number), text) for number, text in enumerate(texts)]
    answers = zip(texts, checked_events(detector, documents, _WITHOUT_ENCODER), strict=True)
    return {(text, e.start, e.end, e.id in paired) for text, (own, paired) in answers for e in own}
