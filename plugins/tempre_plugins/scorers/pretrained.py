"""Hugging Face encoders: finding one, loading it, and cutting text into its word pieces."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import torch

import tempre

Precision = Literal["auto", "bf16", "fp32"]

LONGEST_INPUT = 512


def resolve_precision(precision: Precision, device: torch.device) -> torch.dtype:
    if precision != "auto":
        return torch.bfloat16 if precision == "bf16" else torch.float32
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities() if device.type == "cpu" else {}
        native = any(features.get(feature) for feature in ("avx512_bf16", "amx_bf16"))
    return torch.bfloat16 if native else torch.float32


class Passage(NamedTuple):
    """Text for the encoder, and the offset at which each of its words starts."""

    text: str
    starts: tuple[int, ...]

    @classmethod
    def of(cls, document: tempre.Document, tokens: Sequence[int]) -> "Passage":
        """The tokens, with one space wherever the document has anything between them."""
        parts, starts, length, end = [], [], 0, -1
        for index in tokens:
            token = document.tokens[index]
            gap = "" if token.start == end else " "
            parts += [gap, token.text]
            starts.append(length + len(gap))
            length, end = starts[-1] + len(token.text), token.end
        return cls("".join(parts).encode(errors="replace").decode(), tuple(starts))


class Pieces(NamedTuple):
    """A passage as inputs within the encoder's limit. Word w starts at `[inputs[w], places[w]]`."""

    ids: list[list[int]]
    inputs: list[int]
    places: list[int]


@dataclass(frozen=True)
class Pretrained:
    """An encoder on the Hub at a commit, or in a folder with this hash of its files."""

    name: str
    revision: str

    @staticmethod
    @cache
    def find(name: str, revision: str | None = None) -> "Pretrained":
        if Path(name).is_dir():
            found = Pretrained(str(Path(name).resolve()), _folder_hash(Path(name)))
            if revision not in (None, found.revision):
                raise tempre.TempreError(
                    f"The encoder in {name} has changed since the run was trained. Restore it, "
                    "or point to the original with --set scorer.encoder=FOLDER."
                )
            return found
        from huggingface_hub import hf_hub_download

        with _explained(name):
            config = hf_hub_download(name, "config.json", revision=revision)
        return Pretrained(name, Path(config).parent.name)

    def _from_pretrained(self, loader: Any, **options: Any) -> Any:
        from transformers.utils import logging

        # A masked-language-model checkpoint always has a head to spare, which is no news.
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        revision = None if Path(self.name).is_dir() else self.revision
        with _explained(self.name):
            return loader.from_pretrained(
                self.name, revision=revision, trust_remote_code=False, **options
            )

    def model(self, dtype: torch.dtype = torch.float32) -> Any:
        from transformers import AutoModel

        return self._from_pretrained(AutoModel, dtype=dtype)

    @cached_property
    def config(self) -> Any:
        from transformers import AutoConfig

        return self._from_pretrained(AutoConfig)

    @cached_property
    def tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        return self._from_pretrained(AutoTokenizer)

    @cached_property
    def limit(self) -> int:
        # RoBERTa reserves two positions, and a tokenizer in a folder may state no limit.
        positions = getattr(self.config, "max_position_embeddings", LONGEST_INPUT + 2) - 2
        return int(min(self.tokenizer.model_max_length, positions, LONGEST_INPUT))

    def cut(self, passage: Passage) -> Pieces:
        """A long passage becomes overlapping inputs, and each word takes its most central one."""
        tokenizer = self.tokenizer
        whole = tokenizer(
            passage.text,
            return_offsets_mapping=True,
            return_special_tokens_mask=True,
            split_special_tokens=True,
        )
        ids = whole["input_ids"]
        content = np.flatnonzero(np.logical_not(whole["special_tokens_mask"]))
        if not len(content):
            ids = ids or [tokenizer.unk_token_id or 0]
            return Pieces([ids], [0] * len(passage.starts), [0] * len(passage.starts))
        head, body, tail = (
            ids[: content[0]],
            ids[content[0] : content[-1] + 1],
            ids[content[-1] + 1 :],
        )
        ends = np.array(whole["offset_mapping"])[content, 1]
        firsts = np.minimum(np.searchsorted(ends, passage.starts, side="right"), len(body) - 1)
        room = self.limit - len(head) - len(tail)
        last = max(len(body) - room, 0)
        offsets = np.array([*range(0, last, max(room // 2, 1)), last])
        inputs = np.searchsorted((offsets[:-1] + offsets[1:] + room) / 2, firsts, side="right")
        return Pieces(
            [[*head, *body[offset : offset + room], *tail] for offset in offsets],
            inputs.tolist(),
            (firsts - offsets[inputs] + len(head)).tolist(),
        )

    def padded(
        self, ids: Sequence[Sequence[int]], length: int, device: torch.device
    ) -> dict[str, torch.Tensor]:
        """The model's inputs, (B, length)."""
        pad = self.tokenizer.pad_token_id or 0
        rows = torch.tensor([[*row, *[pad] * (length - len(row))] for row in ids])
        mask = torch.arange(length) < torch.tensor([len(row) for row in ids])[:, None]
        return {"input_ids": rows.to(device), "attention_mask": mask.long().to(device)}


def _folder_hash(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in (".json", ".txt", ".model", ".safetensors", ".bin"):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The Hub, its HTTP client and transformers share no base class.
        cause = str(error).strip().partition("\n")[0][:200]
        raise tempre.TempreError(
            f"Cannot load the encoder {name!r} ({cause}). Check the name and the connection, or "
            "give a folder that holds the model with --set scorer.encoder=FOLDER."
        ) from error


def pinned_encoder(scorer: tempre.NeuralScorer) -> Pretrained:
    """The scorer's encoder, at the revision that training used."""
    revision = scorer.state.get("encoder_revision") or scorer.options.revision
    return Pretrained.find(scorer.options.encoder, revision)
