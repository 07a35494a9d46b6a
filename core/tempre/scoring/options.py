"""The options of training, set as `train.NAME`."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from tempre.plugins.base import Options

Share = Annotated[float, Field(ge=0, lt=1)]
_NOT_IN_FORMAT_1 = (
    "also",
    "keep",
    "balance",
    "share",
    "class_weights",
    "ssvm_batch_size",
    "ssvm_optimizer",
)


class TrainOptions(Options):
    """The options of training, for every scorer."""

    flip: bool = True
    """Add each train and dev pair reversed, with the inverse label. Test is never augmented."""
    start_from: str | None = None
    """A run of the same neural scorer, whose weights and scorer options training starts from."""
    allow_overlap: bool = False
    """Go ahead although the run to start from has seen dev or test documents."""
    detect_events: bool = True
    """Also train an event detector, so that the run can predict on plain text."""
    threads: PositiveInt | None = None
    """CPU threads for a neural scorer: all, by default. Their number changes the rounding."""

    also: str | None = None
    """More corpora to learn from, in any scheme, with commas between. For neural scorers."""
    share: Annotated[float, Field(gt=0, le=1)] = 1.0
    """The share of the training documents to learn from. The seed draws them."""

    epochs: NonNegativeInt = 35
    """Stage one: the most epochs. 0 leaves the stage out."""
    patience: PositiveInt = 7
    """Stage one: stop after this many epochs without a better dev F1."""
    batch_size: PositiveInt = 4
    """Examples in a batch. For the built-in scorers, an example is a window with all its pairs."""
    learning_rate: PositiveFloat = 0.002
    """Stage one: Adam's step size."""
    weight_decay: NonNegativeFloat = 0.0
    """Stage one: decoupled weight decay."""
    schedule: Literal["constant", "linear"] = "constant"
    """Stage one: linear warms up over a tenth of the steps, then falls to zero."""
    clip: NonNegativeFloat = 0.0
    """The largest gradient norm, in stage one and in batches of stage two. 0 is no limit."""
    keep: Literal["best", "last"] = "best"
    """Stage one: keep the epoch with the best dev F1, or the last."""
    balance: Annotated[float, Field(ge=0, le=1)] = 0.0
    """Stage one: at 0 every pair weighs the same, and at 1 every document."""
    class_weights: str | None = None
    """Stage one: balanced, or weights for some gold labels, like VAGUE=0.5,INCLUDES=2."""
    checkpoint_seconds: NonNegativeFloat = 120.0
    """Stage one: save a checkpoint after an epoch if this long has passed since the last."""

    ssvm_epochs: NonNegativeInt = 10
    """Stage two: epochs. 0 leaves the stage out."""
    ssvm_batch_size: NonNegativeInt = 0
    """Stage two: documents for each step. 0 is all of them, which is one step an epoch."""
    ssvm_optimizer: Literal["sgd", "adam"] = "sgd"
    """Stage two: what takes the steps."""
    ssvm_learning_rate: PositiveFloat = 0.05
    """Stage two: the step size."""
    ssvm_decay: NonNegativeFloat = 0.7
    """Stage two: weight decay, which is C in the paper's Equation 1."""
    ssvm_momentum: Share = 0.9
    """Stage two: SGD's momentum."""
    ssvm_loss_augmented: bool = False
    """Stage two: the same as the loss margin, with costs of 1."""
    ssvm_time_limit: PositiveFloat = 10.0
    """Stage two: seconds to decode one document. Decodes that hit it are counted."""

    def stage_one(self) -> dict[str, object]:
        """The options that decide stage one's result."""
        later = ("ssvm_", "detect_events", "checkpoint_seconds", "allow_overlap")
        return {key: value for key, value in self.stated().items() if not key.startswith(later)}

    def stated(self) -> dict[str, object]:
        """Stored work is named by this, so an option that it never had counts only once set."""
        fields = type(self).model_fields
        return {k: v for k, v in self if k not in _NOT_IN_FORMAT_1 or v != fields[k].default}
