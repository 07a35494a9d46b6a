"""One pass of a frozen encoder over a whole text."""

import hashlib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from safetensors.torch import load, save_file

import tempre
from tempre_plugins.scorers.bilstm.frozen_encoder import FrozenEncoder

CACHE_FORMAT = 1
# The word pieces of context that a part of a long text has on each side.
MARGIN = 48


@dataclass(frozen=True)
class EncodedText:
    """`vectors` (pieces, D), and the offset (pieces,) in the text at which each piece ends."""

    vectors: torch.Tensor
    ends: NDArray[np.integer[Any]]

    def pieces(self, offsets: ArrayLike) -> NDArray[np.integer[Any]]:
        """The piece (N,) that holds each of these characters, or else the next."""
        found = np.searchsorted(self.ends, offsets, side="right")
        return np.atleast_1d(np.minimum(found, len(self.ends) - 1))


def encoded(encoder: FrozenEncoder, text: str, cache: Path | None) -> EncodedText:
    """Any run of spaces and line ends is one space, so wrapping a text changes nothing."""
    words = [*re.finditer(r"\S+", text)]
    plain = " ".join(word[0] for word in words).encode(errors="replace").decode()
    whole = encoder.pretrained.tokenizer(
        plain or ".",
        return_offsets_mapping=True,
        return_special_tokens_mask=True,
        split_special_tokens=True,
    )
    ids, content = whole["input_ids"], np.flatnonzero(np.logical_not(whole["special_tokens_mask"]))
    if not len(content) or not words:
        width = encoder.pretrained.config.hidden_size
        return EncodedText(torch.zeros(1, width, dtype=torch.float16), np.array([len(text)]))
    ends = np.array(whole["offset_mapping"])[content, 1]
    starts = np.cumsum([0, *(len(word[0]) + 1 for word in words[:-1])])
    shifts = np.array([word.start() for word in words]) - starts
    ends += shifts[np.maximum(np.searchsorted(starts, ends) - 1, 0)]

    key = CACHE_FORMAT, encoder.pretrained.revision, encoder.layer, encoder.dtype, ids
    name = hashlib.sha256(repr((key, encoder.device.type)).encode()).hexdigest()
    path = cache and cache / "encoded-texts" / name[:2] / f"{name[2:]}.safetensors"
    if path and tempre.is_cached(path):
        return EncodedText(load(path.read_bytes())["vectors"], ends)
    first, stop = content[0], content[-1] + 1
    vectors = _in_parts(encoder, ids[:first], ids[first:stop], ids[stop:])
    if path:
        tempre.write_cached(path, partial(save_file, {"vectors": vectors}))
    return EncodedText(vectors, ends)


def _in_parts(
    encoder: FrozenEncoder, head: Sequence[int], body: Sequence[int], tail: Sequence[int]
) -> torch.Tensor:
    room = encoder.pretrained.limit - len(head) - len(tail)
    margin = min(MARGIN, room // 4)
    count = max(math.ceil((len(body) - 2 * margin) / (room - 2 * margin)), 1)
    cuts = np.linspace(margin, len(body) - margin, count + 1).round().astype(int).tolist()
    kept = []
    for first, stop in zip([0, *cuts[1:-1]], [*cuts[1:-1], len(body)], strict=True):
        left = max(first - margin, 0)
        ids = [*head, *body[left : stop + margin], *tail]
        states = encoder.forward([ids], len(ids))[0, len(head) :]
        kept.append(states[first - left : stop - left].half())
    return torch.cat(kept)
