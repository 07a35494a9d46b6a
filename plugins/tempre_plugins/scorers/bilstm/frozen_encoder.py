"""A frozen encoder's word vectors, cached on disk."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load, save_file

import tempre
from tempre_plugins.scorers.pretrained import Passage, Pretrained

CACHE_FORMAT = 1
PIECES_A_BATCH = 1024
# An input's padded length depends on that input alone, so its vectors do not depend on its batch.
LENGTH_STEP = 4
# Other kinds may treat their top layer differently, as ModernBERT does by normalising it.
PLAIN_STACKS = ("bert", "roberta")


@lru_cache(maxsize=1)
def _model(pretrained: Pretrained, layer: int, dtype: torch.dtype, device: torch.device) -> Any:
    """The encoder, if possible without the layers above the one that is read."""
    model = pretrained.model(dtype)
    if pretrained.config.model_type in PLAIN_STACKS and layer > 0:
        del model.encoder.layer[layer:]
    return model.to(device).eval()


@dataclass(frozen=True)
class FrozenEncoder:
    pretrained: Pretrained
    layer: int
    dtype: torch.dtype
    device: torch.device

    def vectors(self, passages: Sequence[Passage], cache: Path | None) -> list[torch.Tensor]:
        """Each passage's (words, D), from the first piece of each word."""
        found = {passage: self._read(passage, cache) for passage in dict.fromkeys(passages)}
        missing = [passage for passage, vectors in found.items() if vectors is None]
        for passage, vectors in zip(missing, self._encode(missing), strict=True):
            found[passage] = vectors
            if cache:
                write = partial(save_file, {"vectors": vectors})
                tempre.write_cached(self._path(passage, cache), write)
        return [found[passage] for passage in passages]  # type: ignore[misc]

    def _path(self, passage: Passage, cache: Path) -> Path:
        key = CACHE_FORMAT, self.pretrained.revision, self.layer, self.dtype, self.device.type
        name = hashlib.sha256(repr((key, passage)).encode()).hexdigest()
        return cache / "encoded" / name[:2] / f"{name[2:]}.safetensors"

    def _read(self, passage: Passage, cache: Path | None) -> torch.Tensor | None:
        if cache and tempre.is_cached(path := self._path(passage, cache)):
            return load(path.read_bytes())["vectors"]
        return None

    def _encode(self, passages: Sequence[Passage]) -> list[torch.Tensor]:
        cut = [self.pretrained.cut(passage) for passage in passages]
        by_length = defaultdict(list)
        for number, pieces in enumerate(cut):
            for part, ids in enumerate(pieces.ids):
                length = min(len(ids) + -len(ids) % LENGTH_STEP, self.pretrained.limit)
                by_length[length].append((number, part))
        states: dict[tuple[int, int], torch.Tensor] = {}
        for length, members in by_length.items():
            size = max(PIECES_A_BATCH // length, 1)
            for first in range(0, len(members), size):
                batch = members[first : first + size]
                inputs = [cut[number].ids[part] for number, part in batch]
                states |= zip(batch, self.forward(inputs, length), strict=True)
        return [
            torch.stack([states[number, part] for part in range(len(pieces.ids))])[
                pieces.inputs, pieces.places
            ]
            for number, pieces in enumerate(cut)
        ]

    def forward(self, ids: Sequence[Sequence[int]], length: int) -> torch.Tensor:
        """(B, length, D)"""
        model = _model(self.pretrained, self.layer, self.dtype, self.device)
        inputs = self.pretrained.padded(ids, length, self.device)
        with torch.no_grad():
            states: torch.Tensor = model(**inputs, output_hidden_states=True).hidden_states[
                self.layer
            ]
        return states.cpu()
