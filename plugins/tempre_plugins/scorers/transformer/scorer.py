"""The fine-tuned scorer."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat

import tempre
from tempre_plugins.scorers.pretrained import (
    Passage,
    Precision,
    Pretrained,
    pinned_encoder,
    resolve_precision,
)
from tempre_plugins.scorers.transformer.blocks import Linked, block_tokens, grouped_pairs
from tempre_plugins.scorers.transformer.network import Inputs, Network

TRAINING = {
    "train.epochs": 6,
    "train.batch_size": 2,
    "train.learning_rate": 4e-5,
    "train.weight_decay": 0.01,
    "train.schedule": "linear",
    "train.clip": 1.0,
    "train.ssvm_epochs": 1,
    "train.ssvm_learning_rate": 1e-4,
    "train.ssvm_decay": 0.0,
}
BY_CORPUS: Mapping[str, Mapping[str, Any]] = {
    # On MATRES a step of stage two takes as long as an epoch, and did not help on dev.
    "matres": {"train.epochs": 5, "train.batch_size": 4, "train.ssvm_epochs": 0},
    # An example of distant pairs spans most of a document.
    "tdd-man": {"train.batch_size": 1},
    "tdd-auto": {"train.batch_size": 1},
}


class Transformer(tempre.NeuralScorer):
    """Fine-tunes a Hugging Face encoder, RoBERTa by default. The most accurate, and the slowest."""

    class Options(tempre.Options):
        encoder: str = "FacebookAI/roberta-base"
        """A Hugging Face encoder, by name or folder."""
        revision: str | None = None
        """The encoder's branch, tag or commit. A run records the commit."""
        precision: Precision = "auto"
        """The encoder's arithmetic. auto is bf16 where the hardware has it."""
        context: Annotated[int, Field(ge=2)] = 4
        """Sentences encoded together."""
        frozen_share: Annotated[float, Field(ge=0, le=1)] = 1 / 3
        """The share of the encoder's layers, from the bottom, that stays fixed."""
        head_rate: PositiveFloat = 10.0
        """The head's learning rate, as a multiple of the encoder's."""
        dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1
        """Dropout in the head."""
        symmetric: bool = True
        """Give a reversed pair exactly the inverse scores."""

    options: Options
    module: Network

    @classmethod
    def defaults(cls, corpus: str) -> Mapping[str, Any]:
        return {**TRAINING, **BY_CORPUS.get(corpus, {})}

    def check(self) -> None:
        _ = pinned_encoder(self).config

    def fingerprint(self) -> str:
        return pinned_encoder(self).revision

    def prepare(self) -> None:
        self.state = {"encoder_revision": pinned_encoder(self).revision}

    def build(self) -> Network:
        pretrained = Pretrained.find(self.options.encoder, self.state["encoder_revision"])
        dtype = resolve_precision(self.options.precision, self.device)
        encoder = pretrained.model(whole=bool(self.context.train))
        network = Network(encoder, pretrained, self.context.scheme, dtype, self.options)
        layers = {name: re.search(r"\.(\d+)\.", name) for name, _ in encoder.named_parameters()}
        depth = pretrained.config.num_hidden_layers
        frozen = round(self.options.frozen_share * depth)
        # Layers that share their weights, as ALBERT's do, are tuned unless all are to stay fixed.
        stored = len({layer[1] for layer in layers.values() if layer})
        fixed_layers = frozen * stored // depth
        for name, weights in encoder.named_parameters():
            layer = layers[name]
            fixed = int(layer[1]) < fixed_layers if layer else "embed" in name and frozen > 0
            weights.requires_grad_(not fixed)
        return network

    def parameter_groups(self, learning_rate: float) -> list[dict[str, Any]]:
        encoder = list(self.module.encoder.parameters())
        head = [w for name, w in self.module.named_parameters() if not name.startswith("encoder.")]
        head_rate = learning_rate * self.options.head_rate
        return [{"params": encoder, "lr": learning_rate}, {"params": head, "lr": head_rate}]

    def examples(self, documents: Sequence[tempre.Document]) -> Iterator[tempre.Example]:
        for document in documents:
            for group in grouped_pairs(document, self.options.context):
                pairs = [linked.pair for linked in group]
                inputs = self._inputs(document, group)
                yield tempre.Example(document, pairs, inputs, max(map(len, inputs.ids)))

    def _inputs(self, document: tempre.Document, group: Sequence[Linked]) -> Inputs:
        numbers: dict[tuple[int, int], int] = {}
        rows: dict[str, list[list[int]]] = {}
        for pair, blocks in group:
            tokens = document.token_of(pair.source), document.token_of(pair.target)
            ends = [
                numbers.setdefault(end, len(numbers)) for end in zip(blocks, tokens, strict=True)
            ]
            distance = abs(document.sentence_of(pair.source) - document.sentence_of(pair.target))
            in_order = (tokens[0], pair.source) < (tokens[1], pair.target)
            rows.setdefault(pair.kind, []).append([*ends, distance, in_order])
        ids: list[list[int]] = []
        places = {}
        for block in sorted({block for block, _ in numbers}):
            span = block_tokens(document, block, self.options.context)
            pieces = pinned_encoder(self).cut(Passage.of(document, span))
            for token, part, place in zip(span, pieces.inputs, pieces.places, strict=True):
                places[block, token] = len(ids) + part, place
            ids += pieces.ids
        events = torch.tensor([places[end] for end in numbers])
        return Inputs(ids, events, {kind: torch.tensor(own) for kind, own in rows.items()})

    def token_vectors(self, documents: Sequence[tempre.Document]) -> list[NDArray[np.float16]]:
        """From two thirds of the way up, since the top layers now serve relations alone."""
        pretrained, size = pinned_encoder(self), self.options.context
        layer = 2 * pretrained.config.num_hidden_layers // 3
        self.module.eval()
        vectors = []
        for document in self.context.progress(documents, "Encoding"):
            own = np.zeros((len(document.tokens), pretrained.config.hidden_size), dtype=np.float16)
            for first in range(0, len(document.sentences), size):
                sentences = document.sentences[first : first + size]
                span = range(sentences[0].start, sentences[-1].stop)
                pieces = pretrained.cut(Passage.of(document, span))
                with torch.no_grad():
                    states = self.module.states(pieces.ids, layer)
                own[span.start : span.stop] = states[pieces.inputs, pieces.places].cpu().numpy()
            vectors.append(own)
        return vectors
