"""The plugin. It imports torch only once it has to."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import tempre
from tempre_plugins.readers.tuned.composing import Composer, Model
from tempre_plugins.readers.tuned.learnt import Learnt
from tempre_plugins.readers.tuned.options import TunedOptions


class Tuned(tempre.Reader):
    """A pretrained encoder with trained heads for events, pointers, retellings and order."""

    Options = TunedOptions
    options: TunedOptions
    needs_training = True
    _model: Model
    _cache: Path | None = None

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.date_threshold = self.options.date_threshold
        self.order_threshold = self.options.order_threshold

    @classmethod
    def defaults(cls, corpus: str) -> Mapping[str, Any]:
        """A user's own readings are too few to learn from afresh."""
        usual = {"train.epochs": 4, "train.weight_decay": 0.05, "train.clip": 2.0}
        if corpus in ("readings", "conformance"):
            return usual
        return usual | {"train.start_from": "timeline", "train.learning_rate": 0.0005}

    def read(self, documents: Sequence[tempre.Document]) -> Iterable[tempre.Reading]:
        model = self._in_memory.keeping(self._cache) if self._cache else self._model
        composer = Composer(model, self.options, self._learnt.state.temperatures)
        return map(composer.reading, documents)

    def check(self) -> None:
        if self.options.loss:
            tempre.load_plugin("loss", self.options.loss).review(tempre.START_POINTS)

    def fit(self, context: tempre.Context) -> None:
        from tempre_plugins.readers.tuned.model import TorchModel
        from tempre_plugins.readers.tuned.training import trained

        self._learnt = trained(self.options, context)
        self._model = self._in_memory = TorchModel.of(self.options, self._learnt, context.device)
        # The cells of a study read the same texts. A user's are read by a copy with no cache.
        self._cache = context.cache

    def save(self, folder: Path) -> None:
        self._learnt.save(folder)

    def load(self, folder: Path, context: tempre.Context) -> None:
        """`auto` is the CPU, since merely looking for a GPU would import torch."""
        self._learnt, self._cache = Learnt.load(folder), None
        if context.device in ("auto", "cpu"):
            from tempre_plugins.readers.tuned.compiled.model import OnnxModel

            self._model = OnnxModel(self.options, self._learnt)
        else:
            from tempre_plugins.readers.tuned.model import TorchModel

            self._model = TorchModel.of(self.options, self._learnt, context.device)
