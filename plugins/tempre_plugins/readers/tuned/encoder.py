"""A pretrained encoder's first layers, of which the top ones carry small trained adapters."""

import hashlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load, save_file
from torch import Tensor, nn
from torch.nn import functional

import tempre
from tempre_plugins.scorers.pretrained import Pretrained

CACHE_FORMAT = 1
FAMILIES = ("bert", "roberta", "xlm-roberta")
# In bf16, torch compiles a kernel for each new shape, so lengths are rounded up.
LENGTH_STEP = 16
# The linear maps of a layer of those families.
MAPS = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)


class Adapter(nn.Module):
    """A low-rank change to a linear map (LoRA; Hu et al., 2021), which starts as none."""

    def __init__(self, linear: nn.Linear, rank: int) -> None:
        super().__init__()
        inputs = linear.in_features
        self.down = nn.Parameter(torch.randn(rank, inputs) * inputs**-0.5)
        self.up = nn.Parameter(torch.zeros(linear.out_features, rank))


class Encoder(nn.Module):
    """Only `adapters` learn and are saved. The layers under `first_adapted` never change."""

    def __init__(
        self, pretrained: Pretrained, layers: int, adapted: int, rank: int, dtype: torch.dtype
    ) -> None:
        super().__init__()
        config = pretrained.config
        if config.model_type not in FAMILIES:
            raise tempre.TempreError(
                f"The reader tuned cannot use {pretrained.name}, a {config.model_type} model. "
                f"Set reader.encoder to one of the kinds {', '.join(FAMILIES)}."
            )
        model = pretrained.model().requires_grad_(False)
        self.revision, self.dtype = pretrained.revision, dtype
        self.width, self.heads = config.hidden_size, config.num_attention_heads
        self.embeddings, self.layers = model.embeddings, model.encoder.layer[:layers]
        self.first_adapted = max(len(self.layers) - adapted, 0)
        self.adapters = nn.ModuleList(
            nn.ModuleList(Adapter(layer.get_submodule(name), rank) for name in MAPS)
            for layer in self.layers[self.first_adapted :]
        )
        for module in self.layers.modules():
            if isinstance(module, nn.Linear):
                module.to(dtype)

    def lower(self, ids: Sequence[int], cache: Path | None = None) -> Tensor:
        """A window's (pieces, D) under the adapters."""

        def computed() -> Tensor:
            device = self.embeddings.word_embeddings.weight.device
            return self.unadapted(torch.tensor([ids], device=device))

        return self._kept(ids, self.first_adapted, cache, computed)

    def top(self, ids: Sequence[int], cache: Path | None = None) -> Tensor:
        """A window's (pieces, D) at the top, for as long as the adapters stay as they are."""
        lower = partial(self.lower, ids, cache)
        kept_in = cache if self.is_pretrained() else None
        return self._kept(ids, len(self.layers), kept_in, lambda: self(lower()))

    def is_pretrained(self) -> bool:
        """Whether the adapters still change nothing."""
        return not any(module.up.any() for module in self.modules() if isinstance(module, Adapter))

    def unadapted(self, ids: Tensor) -> Tensor:
        """(1, pieces) to (pieces, D)."""
        states: Tensor = self.embeddings.eval()(input_ids=ids)[0]
        return self._through([(layer, None) for layer in self.layers[: self.first_adapted]], states)

    def forward(self, lower: Tensor) -> Tensor:
        """(pieces, D), through the adapted layers."""
        adapted = zip(self.layers[self.first_adapted :], self.adapters, strict=True)
        return self._through(list(adapted), lower.float())

    def merged(self, number: int) -> list[tuple[Tensor, Tensor]]:
        """The weight and the bias of each of a layer's `MAPS`, with its adapter added in."""
        maps: list[Any] = [self.layers[number].get_submodule(name) for name in MAPS]
        if number < self.first_adapted:
            return [(linear.weight, linear.bias) for linear in maps]
        adapters: Any = self.adapters[number - self.first_adapted]
        # In 64 bits, the order in which a processor adds makes no difference to the result.
        return [
            ((linear.weight + adapter.up.double() @ adapter.down.double()).float(), linear.bias)
            for linear, adapter in zip(maps, adapters, strict=True)
        ]

    def _through(self, layers: Sequence[tuple[Any, Any]], states: Tensor) -> Tensor:
        length = len(states)
        spare = -length % LENGTH_STEP if self.dtype == torch.bfloat16 else 0
        hidden = functional.pad(states.new_zeros(length), (0, spare), value=-1e4).to(self.dtype)
        states = functional.pad(states, (0, 0, 0, spare))
        for layer, adapters in layers:
            states = self._layer(layer, adapters, states, hidden)
        return states[:length]

    def _layer(self, layer: Any, adapters: Any, states: Tensor, hidden: Tensor) -> Tensor:
        """Sums and norms stay in 32 bits. Plain attention learns twice as fast on a CPU."""

        def mapped(number: int, inputs: Tensor) -> Tensor:
            inputs = inputs.to(self.dtype)
            outputs: Tensor = layer.get_submodule(MAPS[number])(inputs)
            if adapters is None:
                return outputs
            down, up = adapters[number].down.to(self.dtype), adapters[number].up.to(self.dtype)
            change: Tensor = inputs @ down.T @ up.T
            return outputs + change

        size, narrow = self.width // self.heads, states.to(self.dtype)
        query, key, value = (
            mapped(number, narrow).reshape(-1, self.heads, size).transpose(0, 1)
            for number in range(3)
        )
        weights = (query * size**-0.5 @ key.transpose(1, 2) + hidden).softmax(-1)
        attended = (weights @ value).transpose(0, 1).reshape(-1, self.width)
        states = layer.attention.output.LayerNorm(states + mapped(3, attended))
        widened = functional.gelu(mapped(4, states))
        result: Tensor = layer.output.LayerNorm(states + mapped(5, widened))
        return result

    def _kept(
        self, ids: Sequence[int], layer: int, cache: Path | None, compute: Callable[[], Tensor]
    ) -> Tensor:
        key = CACHE_FORMAT, self.revision, layer, str(self.dtype), list(ids)
        name = hashlib.sha256(repr(key).encode()).hexdigest()
        path = cache and cache / "encoded-windows" / name[:2] / f"{name[2:]}.safetensors"
        device = self.embeddings.word_embeddings.weight.device
        if path and tempre.is_cached(path):
            kept: Tensor = load(path.read_bytes())["vectors"]
            return kept.to(device)
        with torch.no_grad():
            vectors = compute().half()
        if path:
            tempre.write_cached(path, partial(save_file, {"vectors": vectors.cpu()}))
        return vectors
