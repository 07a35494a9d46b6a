"""The BiLSTM on a frozen Hugging Face encoder."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

import tempre
from tempre_plugins.scorers.bilstm.frozen_encoder import FrozenEncoder
from tempre_plugins.scorers.bilstm.scorer import WINDOWS_AT_ONCE, BiLSTMScorer, Stretch
from tempre_plugins.scorers.pretrained import Passage, Precision, pinned_encoder, resolve_precision

# The last layers specialise in guessing masked words, and did worse on the dev sets.
LAYER_SHARE = 10 / 12


class BertBiLSTM(BiLSTMScorer):
    """The paper's model: frozen BERT and tuned part-of-speech embeddings under a BiLSTM."""

    class Options(BiLSTMScorer.Options):
        encoder: str = "google-bert/bert-base-uncased"
        """A Hugging Face encoder, by name or folder."""
        revision: str | None = None
        """The encoder's branch, tag or commit. A run records the commit."""
        layer: int | None = None
        """The encoder layer to read: -1 is the last. By default 10 of 12, or that share."""
        precision: Precision = "auto"
        """The encoder's arithmetic. auto is bf16 where the hardware has it."""

    options: Options
    # Event detection has just encoded these sentences, and scoring is about to ask for them again.
    _sentences: Mapping[Passage, torch.Tensor] = {}

    def check(self) -> None:
        depth = pinned_encoder(self).config.num_hidden_layers
        if not -depth <= self._layer() <= depth:
            raise tempre.TempreError(
                f"Option scorer.layer cannot be {self.options.layer}: {self.options.encoder} has "
                f"{depth} layers. Give one from {-depth} to {depth}."
            )

    def _layer(self) -> int:
        if (layer := self.state.get("layer", self.options.layer)) is not None:
            return int(layer)
        return round(LAYER_SHARE * int(pinned_encoder(self).config.num_hidden_layers))

    def fingerprint(self) -> str:
        return pinned_encoder(self).revision

    def prepare(self) -> None:
        encoder = self.encoder()
        self.state = {
            "encoder_revision": encoder.pretrained.revision,
            "layer": encoder.layer,
            "precision": str(encoder.dtype),
            "width": encoder.pretrained.config.hidden_size,
        }

    def encoder(self) -> FrozenEncoder:
        dtype = resolve_precision(self.options.precision, self.device)
        return FrozenEncoder(pinned_encoder(self), self._layer(), dtype, self.device)

    def word_vectors(self, stretches: Sequence[Stretch]) -> Sequence[torch.Tensor]:
        passages = [Passage.of(*stretch) for stretch in stretches]
        new = [passage for passage in passages if passage not in self._sentences]
        found = dict(zip(new, self.encoder().vectors(new, self.context.cache), strict=True))
        return [found[p] if p in found else self._sentences[p] for p in passages]

    def token_vectors(self, documents: Sequence[tempre.Document]) -> list[NDArray[np.float16]]:
        passages = [[Passage.of(d, sentence) for sentence in d.sentences] for d in documents]
        every = [passage for own in passages for passage in own]
        found: dict[Passage, torch.Tensor] = {}
        for first in range(0, len(every), WINDOWS_AT_ONCE):
            some = every[first : first + WINDOWS_AT_ONCE]
            found |= zip(some, self.encoder().vectors(some, self.context.cache), strict=True)
        self._sentences = found
        empty = torch.zeros(0, self.state["width"])
        return [torch.cat([empty, *(found[p] for p in own)]).half().numpy() for own in passages]
