"""What training needs of a neural scorer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from tempre.scoring.scorer import Context
from tempre.text.documents import Document, Pair


@dataclass(frozen=True)
class Example:
    """Some pairs of a document, with whatever `inputs` the module needs to score them at once.

    If examples state a `length`, training batches those of like length, which saves padding.
    """

    document: Document
    pairs: Sequence[Pair]
    inputs: Any
    length: int = 0


class Trainable(Protocol):
    context: Context
    module: Any

    @property
    def device(self) -> Any: ...
    def build(self) -> Any: ...
    def examples(self, documents: Sequence[Document]) -> Iterable[Example]: ...
    def parameter_groups(self, learning_rate: float) -> list[dict[str, Any]]: ...
