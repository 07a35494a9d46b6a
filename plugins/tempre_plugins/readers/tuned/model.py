"""The encoder and the heads together, in torch."""

import copy
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

import tempre
from tempre_plugins.readers.tuned.encoder import Encoder
from tempre_plugins.readers.tuned.learnt import Learnt
from tempre_plugins.readers.tuned.network import Heads
from tempre_plugins.readers.tuned.nodes import Nodes
from tempre_plugins.readers.tuned.options import TunedOptions
from tempre_plugins.readers.tuned.shapes import LinkScores, WordScores
from tempre_plugins.readers.tuned.words import Floats, Ints, Words
from tempre_plugins.scorers.pretrained import Pretrained, resolve_precision
from tempre_plugins.scorers.word_pieces import WordPieces


class TorchModel:
    """`learnt` has all that training changes."""

    cache: Path | None = None

    def __init__(
        self,
        pretrained: Pretrained,
        options: TunedOptions,
        dtype: torch.dtype,
        device: torch.device,
    ) -> None:
        self.pretrained, self.device = pretrained, device
        encoder = Encoder(pretrained, options.layers, options.adapted_layers, options.rank, dtype)
        self.encoder = encoder.to(device).eval()
        self.heads = Heads(encoder.width, options.width, options.dropout).to(device).eval()
        self.learnt = nn.ModuleDict({"adapters": encoder.adapters, "heads": self.heads})

    @classmethod
    def of(
        cls, options: TunedOptions, learnt: Learnt | None, device: str, training: bool = False
    ) -> "TorchModel":
        """Reading is in 32 bits, so that the processor's kind makes no difference to the rows."""
        place = _device(device)
        dtype = resolve_precision(options.precision, place) if training else torch.float32
        revision = learnt.state.revision if learnt else options.revision
        model = cls(Pretrained.find(options.encoder, revision, "reader"), options, dtype, place)
        if learnt:
            model.load(learnt.weights)
        return model

    def keeping(self, cache: Path) -> "TorchModel":
        """The same, but with the vectors of what it reads kept, unless adapters change them."""
        model = copy.copy(self)
        model.cache = cache if self.encoder.is_pretrained() else None
        return model

    def weights(self) -> bytes:
        return save({k: v.to("cpu", torch.half) for k, v in self.learnt.state_dict().items()})

    def load(self, weights: bytes) -> None:
        try:
            self.learnt.load_state_dict(load(weights))
        except (SafetensorError, RuntimeError) as error:
            raise tempre.TempreError(
                "The reader's weights are damaged, or do not fit its options. Leave "
                "reader.encoder, layers, adapted_layers, rank and width as the run has them, or "
                "train afresh with --set train.start_from=''."
            ) from error

    def vectors(self, pieces: WordPieces, encode: Callable[[int], Tensor]) -> Tensor:
        """A text's (pieces, D), where `encode` gives those of a window, by its number."""
        kept: Sequence[Tensor] = [
            encode(number)[window.kept].float() for number, window in enumerate(pieces.windows)
        ]
        return torch.cat([*kept] or [torch.zeros(1, self.encoder.width, device=self.device)])

    @torch.no_grad()
    def words(self, text: str, words: Words) -> WordScores[Floats]:
        pieces = WordPieces.of(self.pretrained, text)
        vectors = self.vectors(pieces, lambda number: self._encoded(pieces.windows[number].ids))
        scores = self.heads.words(
            vectors, *self._tensors(words.pieces(pieces.ends), words.features)
        )
        return WordScores(*(part.cpu().numpy() for part in scores))

    @torch.no_grad()
    def stretches(self, states: Floats, events: Ints) -> Floats:
        scores: Floats = self.heads.stretches(*self._tensors(states, events)).cpu().numpy()
        return scores

    @torch.no_grad()
    def links(self, states: Floats, nodes: Nodes) -> LinkScores[Floats]:
        scores = self.heads.links(*self._tensors(states, *nodes.inputs().values()))
        return LinkScores(*(part.cpu().numpy() for part in scores))

    def _encoded(self, ids: Sequence[int]) -> Tensor:
        if self.cache:
            return self.encoder.top(ids, self.cache)
        return self.encoder.forward(self.encoder.unadapted(torch.tensor([ids], device=self.device)))

    def _tensors(self, *arrays: Floats | Ints) -> list[Tensor]:
        return [torch.as_tensor(array, device=self.device) for array in arrays]


def _device(name: str) -> torch.device:
    if name == "auto":
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError):
        raise tempre.TempreError(f"Cannot use the device {name!r}. Use cpu or auto.") from None
