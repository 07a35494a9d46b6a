"""The Scorer interface, and the checks on what a scorer returns."""

import copy
import logging
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from tempre.arrays import Floats, as_floats
from tempre.cache import cache_folder
from tempre.errors import TempreError, all_or_counted
from tempre.plugins.base import Plugin
from tempre.plugins.registry import record_of
from tempre.scoring.options import TrainOptions
from tempre.scoring.tagger import TimeTagger
from tempre.temporal.inference import Inference, score_width
from tempre.temporal.schemes import Scheme
from tempre.text.documents import KINDS, Document, unlabelled
from tempre.text.readings import Reading

log = logging.getLogger(__name__)

Item = TypeVar("Item")


@dataclass(frozen=True, kw_only=True)
class Context:
    """What a scorer is given to fit or load. When loading, `train` and `dev` are empty.

    `device` is a torch device, or `auto`. `cache` is a folder for work that other runs can reuse,
    or None if nothing should be kept. `checkpoint` is a file name that only this same job gets.
    `start_from` is the folder that the scorer of `train.start_from` was saved in.
    `also` has the documents of `train.also`, where a label may be a choice: `BEFORE|INCLUDES`.
    `readings` has the gold readings of those of the documents that have one, by id, for a reader.
    `tagger` found their times, and serves a reader that makes more texts to learn from.
    """

    scheme: Scheme
    train: Sequence[Document] = ()
    dev: Sequence[Document] = ()
    seed: int = 0
    device: str = "auto"
    training: TrainOptions = field(default_factory=TrainOptions)
    cache: Path | None = None
    checkpoint: Path | None = None
    start_from: Path | None = None
    also: Sequence[Document] = ()
    readings: Mapping[str, Reading] = field(default_factory=dict)
    tagger: TimeTagger | None = None

    def progress(self, items: Iterable[Item], label: str) -> Iterable[Item]:
        """The items, behind a progress bar if standard error is a terminal."""
        return tqdm(items, desc=label, leave=False, disable=None, delay=0.5)


class Scorer(Plugin):
    """Scores each label of each pair, locally."""

    needs_training: ClassVar[bool] = True
    """If False, `fit` gets no train documents, and the data needs no train split."""
    stops_on_dev: ClassVar[bool] = False
    """Whether `fit` needs dev data to tell when to stop. Cross-validation then holds some out."""
    starts_from_runs: ClassVar[bool] = False
    """Whether `fit` takes up `context.start_from`."""
    handles_times: ClassVar[bool] = False
    """Whether it can score an event against a time. Other scorers are never asked to."""

    whole_document: ClassVar[bool] = False
    """Whether it scores any two events of a text, however far apart, and their reverse alike.

    Prediction then places every event, and pairs are scored in one direction only.
    """

    per_job: ClassVar[Sequence[str]] = ()
    """Options that a loaded run never brings, such as an address that would get a user's text."""

    _learns_from_choices: ClassVar[bool] = False
    # Stage one's epochs, for the run's record.
    _history: dict[str, Any] | None = None

    @classmethod
    def defaults(cls, corpus: str) -> Mapping[str, Any]:
        """Settings that suit the named corpus, such as `{"train.epochs": 5}`. A user's win."""
        return {}

    @abstractmethod
    def fit(self, context: Context) -> None:
        """Learn from `context.train`, choosing on `context.dev`. The seed decides all chance."""

    @abstractmethod
    def score(self, documents: Sequence[Document], kind: str) -> ArrayLike:
        """Scores (P, L), best as probabilities: a row for each pair of each document, in order.

        The documents hold only pairs of this kind, and the columns are `scheme.labels(kind)`.
        """

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write what was learnt into an empty folder, in formats that cannot run code."""

    @abstractmethod
    def load(self, folder: Path, context: Context) -> None:
        """Read back what `save` wrote. The options are already restored."""

    def fingerprint(self) -> str:
        """Identifies inputs beyond the options, such as a file's content, so that saved work is
        not reused after they change."""
        return ""

    def token_vectors(self, documents: Sequence[Document]) -> Sequence[Floats] | None:
        """Each document's (tokens, D) vectors, if there is an encoder, for event detection."""
        return None

    def inferred_days(self, document: Document) -> Mapping[str, str]:
        """If it handles times: by event, an ISO day that the text implies but does not name.

        In prediction each becomes a time outside the text, whose attribute `of` is that event.
        """
        return {}

    def built_on(self) -> Sequence[Path]:
        """The folders of runs that it uses. What they have seen is then kept out of its tests."""
        return ()

    def notices(self) -> Sequence[str]:
        """What a reader of its scores since the last call should know, such as missing answers."""
        return ()

    def vector_width(self) -> int | None:
        """The dimension of the word vectors that it reads, for a study's tables."""
        return None

    def _forget_fit(self) -> None:
        """Drops what an earlier fit prepared, which may not suit other options."""

    def _computing(self, device: str, threads: int | None) -> AbstractContextManager[None]:
        """Raises if it cannot use the device. Within the block it keeps to that many threads."""
        return nullcontext()

    def _stage_two(
        self, context: Context, inference: Inference, loss: Any
    ) -> tuple["Scorer", dict[str, Any] | None, str | None]:
        """The final model, the history of getting there, and a notice if the stage was skipped."""
        return self, None, "Stage two was skipped, because the scorer is not neural."


def checked_scores(scorer: Scorer, documents: Sequence[Document], scheme: Scheme) -> list[Floats]:
    """Each document's scores (P, width). The scorer never sees the gold labels."""
    kinds = np.array([pair.kind for document in documents for pair in document.pairs])
    scores = np.zeros((len(kinds), score_width(scheme)))

    def fill(kind: str) -> None:
        rows, width = np.flatnonzero(kinds == kind), len(scheme.labels(kind))
        asked = [unlabelled(d, kind) for d in documents if d.pairs_of(kind)]
        returned = scorer.score(asked, kind)
        try:
            given = as_floats(returned)
        except TempreError:
            raise faulty(scorer, "returned something other than rows of numbers") from None
        if given.shape != (len(rows), width):
            raise faulty(scorer, f"returned shape {given.shape} for {kind} {(len(rows), width)}")
        if not np.isfinite(given).all():
            raise faulty(scorer, "returned NaN or infinite scores")
        scores[rows, :width] = given

    all_or_counted(fill, [kind for kind in KINDS if kind in kinds])
    for notice in scorer.notices():
        log.warning("%s", notice)
    return by_document(scores, documents)


def without_cache(plugin: Item) -> Item:
    """A copy that has lost the cache, whether it kept its context or a folder from it."""
    bare = copy.copy(plugin)
    for name, value in vars(plugin).items():
        if isinstance(value, Context):
            vars(bare)[name] = replace(value, cache=None)
        elif isinstance(value, Path) and value == cache_folder():
            vars(bare)[name] = None
    return bare


def by_document(scores: Floats, documents: Sequence[Document]) -> list[Floats]:
    return np.split(scores, np.cumsum([len(d.pairs) for d in documents], dtype=int))[:-1]


def faulty(scorer: Any, fault: str) -> TempreError:
    record = record_of("scorer", scorer)
    return TempreError(f"The scorer {record} {fault}. Check its options, or repair it.")
