"""The interface for scorers that hand tempre a torch module to train."""

from __future__ import annotations

import copy
import json
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tempre.arrays import Floats
from tempre.errors import TempreError
from tempre.files import read_text, write_json
from tempre.neural.examples import Example
from tempre.neural.loss import Loss
from tempre.scoring.scorer import Context, Scorer
from tempre.temporal.inference import Inference
from tempre.text.documents import Document

# Torch is imported where it is used, so that runs of other scorers start quickly.
if TYPE_CHECKING:
    import torch

WEIGHTS = "weights.safetensors"
STATE = "state.json"


class NeuralScorer(Scorer):
    """A scorer that gets both training stages, saving and loading from tempre.

    Its module takes a list of `Example`s and returns logits by kind, `{"temporal": (N, L)}`, with
    a row for each pair of that kind, in order. In stage one, a number under `"penalty"` is added
    to the loss. `self.context` is set before any method is called.
    """

    context: Context
    module: torch.nn.Module
    stops_on_dev = starts_from_runs = _learns_from_choices = True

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
        from tempre.neural.devices import resolve_device

        return resolve_device(self.context.device)

    def fit(self, context: Context) -> None:
        from tempre.neural.stage_one import run_stage_one

        self.context = context
        self.prepare()
        self._history = run_stage_one(self, context.start_from and context.start_from / WEIGHTS)

    def _forget_fit(self) -> None:
        if hasattr(self, "module"):
            self.state = {}

    def _computing(self, device: str, threads: int | None) -> AbstractContextManager[None]:
        from tempre.neural.devices import limited_threads, resolve_device

        resolve_device(device)
        return limited_threads(threads) if threads else nullcontext()

    def _stage_two(
        self, context: Context, inference: Inference, loss: Loss
    ) -> tuple[Scorer, dict[str, Any] | None, str | None]:
        if not context.training.ssvm_epochs:
            return self, None, None
        if not context.dev:
            return (
                self,
                None,
                "Stage two was skipped, because only a dev split can tell when to stop it.",
            )
        from tempre.neural.stage_two import run_stage_two

        final = copy.copy(self)
        final.context = context
        history = run_stage_two(final, inference, loss)
        return (final if history["kept_epoch"] else self), history, None

    def score(self, documents: Sequence[Document], kind: str) -> Floats:
        from tempre.neural.batches import indexed, probabilities

        scores = probabilities(self, indexed(self, documents), documents)
        return scores[:, : len(self.context.scheme.labels(kind))]

    def save(self, folder: Path) -> None:
        from tempre.neural.weights import save_weights

        save_weights(self.module, folder / WEIGHTS)
        write_json(folder / STATE, self.state)

    def load(self, folder: Path, context: Context) -> None:
        from safetensors import SafetensorError

        from tempre.neural.weights import load_weights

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
