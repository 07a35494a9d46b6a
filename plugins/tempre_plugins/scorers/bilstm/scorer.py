"""What the BERT and GloVe scorers share: windows, linguistic features and Table 2's values."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import torch
from pydantic import Field, PositiveInt

import tempre
from tempre_plugins.scorers.bilstm.network import TAGS, Network, Window

TENSES = ("PAST", "PRESENT", "FUTURE", "INFINITIVE", "PRESPART", "PASTPART", "NONE")
FEATURE_COUNT = 1 + 2 * (len(TENSES) + 1)
TAG_NUMBERS = {tag: number for number, tag in enumerate(TAGS)}
# Enough windows to fill the encoder's batches, and few enough to keep memory flat.
WINDOWS_AT_ONCE = 512

_KEYS = ("scorer.hidden", "scorer.dropout", "scorer.layers")
_KEYS_OF_STAGE_TWO = ("train.ssvm_learning_rate", "train.ssvm_decay")
TABLE_2 = {
    corpus: dict(zip((*_KEYS, *_KEYS_OF_STAGE_TWO), values, strict=True))
    for corpus, values in {
        "tbdense": (60, 0.5, 1, 0.05, 0.7),
        "matres-36": (40, 0.7, 2, 0.08, 0.7),
        "tcr": (30, 0.5, 1, 0.08, 0.9),
    }.items()
}


class Stretch(NamedTuple):
    """Some tokens of a document, by index."""

    document: tempre.Document
    tokens: Sequence[int]


class BiLSTMScorer(tempre.NeuralScorer):
    class Options(tempre.Options):
        hidden: PositiveInt = 60
        """The width of each LSTM direction, and of the head's hidden layer."""
        layers: PositiveInt = 1
        """BiLSTM layers."""
        dropout: Annotated[float, Field(ge=0, lt=1)] = 0.5
        """Dropout on word vectors, between layers and in the head."""
        features: bool = False
        """Give the head the token distance, and each event's tense and polarity."""
        share_windows: bool = True
        """Run the BiLSTM once for all the pairs of a window. If off, once for each pair."""

    options: Options

    @classmethod
    def defaults(cls, corpus: str) -> Mapping[str, Any]:
        return TABLE_2.get(corpus, {})

    @abstractmethod
    def word_vectors(self, stretches: Sequence[Stretch]) -> Sequence[torch.Tensor]:
        """Each stretch's (tokens, D), where D is `self.state["width"]`."""

    def vector_width(self) -> int:
        return int(self.state["width"])

    def build(self) -> torch.nn.Module:
        return Network(
            self.context.scheme,
            width=self.state["width"],
            hidden=self.options.hidden,
            layers=self.options.layers,
            dropout=self.options.dropout,
            features=FEATURE_COUNT if self.options.features else 0,
        )

    def examples(self, documents: Sequence[tempre.Document]) -> Iterator[tempre.Example]:
        windows = [window for document in documents for window in windows_of(document)]
        for first in self.context.progress(range(0, len(windows), WINDOWS_AT_ONCE), "Encoding"):
            some = windows[first : first + WINDOWS_AT_ONCE]
            vectors = self.word_vectors([stretch for stretch, _ in some])
            for (stretch, pairs), own in zip(some, vectors, strict=True):
                for group in [pairs] if self.options.share_windows else [[p] for p in pairs]:
                    yield tempre.Example(stretch.document, group, self._window(stretch, own, group))

    def _window(
        self, stretch: Stretch, vectors: torch.Tensor, pairs: Sequence[tempre.Pair]
    ) -> Window:
        document, tokens = stretch
        places = {token: place for place, token in enumerate(tokens)}
        ends: dict[str, list[list[int]]] = {}
        features: dict[str, list[list[float]]] = {}
        for pair in pairs:
            own = [places[document.token_of(event)] for event in (pair.source, pair.target)]
            ends.setdefault(pair.kind, []).append(own)
            row = _features(document, pair) if self.options.features else []
            features.setdefault(pair.kind, []).append(row)
        tags = document.tags
        return Window(
            vectors,
            torch.tensor([TAG_NUMBERS.get(tags[token], len(TAGS)) for token in tokens]),
            {kind: torch.tensor(rows) for kind, rows in ends.items()},
            {kind: torch.tensor(rows) for kind, rows in features.items()},
        )


def windows_of(document: tempre.Document) -> list[tuple[Stretch, list[tempre.Pair]]]:
    """A pair's window is the one or two sentences that hold its events, in either direction."""
    groups: dict[tuple[int, ...], list[tempre.Pair]] = {}
    for pair in document.pairs:
        sentences = {document.sentence_of(pair.source), document.sentence_of(pair.target)}
        groups.setdefault(tuple(sorted(sentences)), []).append(pair)
    return [
        (Stretch(document, [t for sentence in key for t in document.sentences[sentence]]), pairs)
        for key, pairs in groups.items()
    ]


def _features(document: tempre.Document, pair: tempre.Pair) -> list[float]:
    distance = document.token_of(pair.target) - document.token_of(pair.source)
    row = [math.copysign(math.log1p(abs(distance)), distance) / 4]
    for event in (pair.source, pair.target):
        tense = document.tense(event)
        row += [*(float(tense == known) for known in TENSES), document.polarity(event) == "NEG"]
    return row
