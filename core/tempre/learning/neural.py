"""The interface for scorers that hand tempre a torch module to train."""

from __future__ import annotations

import json
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tempre.arrays import Floats
from tempre.data.documents import Document, Pair
from tempre.errors import TempreError
from tempre.files import read_text, write_json
from tempre.learning.scorer import Context, Scorer

# Torch is imported where it is used, so that runs of other scorers start quickly.
if TYPE_CHECKING:
    import torch

WEIGHTS = "weights.safetensors"
STATE = "state.json"


@dataclass(frozen=True)
class Example:
    """Some pairs of a document, with whatever `inputs` the module needs to score them at once.

    If examples state a `length`, training batches those of like length, which saves padding.
    """

    document: Document
    pairs: Sequence[Pair]
    inputs: Any
    length: int = 0


class NeuralScorer(Scorer):
    """A scorer that gets both training stages, saving and loading from tempre.

    Its module takes a list of `Example`s and returns logits by kind, `{"temporal": (N, L)}`, with
    a row for each pair of that kind, in order. `self.context` is set before any method is called.
    """

    context: Context
    module: torch.nn.Module
    _history: dict[str, Any] | None = None

    def prepare(self) -> None:
        """Before training, put what `build` needs from the data (a vocabulary) in `self.state`."""

    @abstractmethod
    def build(self) -> torch.nn.Module:
        """An untrained module, made from `self.options`, `self.context.scheme` and `self.state`."""

    @abstractmethod
    def examples(self, documents: Sequence[Document]) -> Iterable[Example]:
        """Examples that hold each pair of the documents once."""

    def parameter_groups(self, learning_rate: float) -> list[dict[str, Any]]:
        """Stage one's parameter groups, as torch's optimisers take them."""
        return [{"params": list(self.module.parameters()), "lr": learning_rate}]

    @cached_property
    def state(self) -> dict[str, Any]:
        """JSON data that is saved and loaded with the weights."""
        return {}

    @property
    def device(self) -> torch.device:
        """Where the module lives. Moving its inputs there is up to the module."""
        from tempre.learning.devices import resolve_device

        return resolve_device(self.context.device)

    def fit(self, context: Context) -> None:
        from tempre.learning.stage_one import run_stage_one

        self.context = context
        self.prepare()
        self._history = run_stage_one(self)

    def score(self, documents: Sequence[Document], kind: str) -> Floats:
        from tempre.learning.batches import indexed, probabilities

        scores = probabilities(self, indexed(self, documents), documents)
        return scores[:, : len(self.context.scheme.labels(kind))]

    def save(self, folder: Path) -> None:
        from tempre.learning.weights import save_weights

        save_weights(self.module, folder / WEIGHTS)
        write_json(folder / STATE, self.state)

    def load(self, folder: Path, context: Context) -> None:
        from safetensors import SafetensorError

        from tempre.learning.weights import load_weights

        self.context = context
        try:
            self.state = json.loads(read_text(folder / STATE))
            self.module = self.build()
            load_weights(self.module, folder / WEIGHTS)
        except (SafetensorError, RuntimeError, FileNotFoundError) as error:
            raise TempreError(
                f"The weights in {folder} are damaged or do not fit the scorer ({error}). "
                "Restore the run from a copy."
            ) from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise TempreError(
                f"{folder / STATE} is damaged or does not fit the scorer ({error!r}). "
                "Restore the run from a copy."
            ) from error
        self.module.to(self.device).eval()
