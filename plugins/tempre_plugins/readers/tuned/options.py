"""The options of the reader `tuned`."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

import tempre

Share = Annotated[float, Field(ge=0, le=1)]


class TunedOptions(tempre.Options):
    encoder: str = "FacebookAI/roberta-base"
    """A BERT or RoBERTa model on the Hugging Face Hub, or a folder that holds one."""
    revision: str | None = None
    """The encoder's commit on the Hub. By default the newest, which the run then keeps to."""
    layers: PositiveInt = 9
    """How many of the encoder's layers are used."""
    adapted_layers: NonNegativeInt = 4
    """How many of those, from the top, get adapters."""
    rank: PositiveInt = 32
    """The rank of each adapter."""
    width: Annotated[int, Field(ge=8, multiple_of=4)] = 256
    """The width of the heads."""
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.2
    """The heads' dropout."""
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    """The encoder's numbers in training. auto is bf16 where the processor has it."""
    reading_precision: Literal["fp32", "int8"] = "fp32"
    """The encoder's numbers when a saved run reads on a CPU. int8 is faster, and a little off."""

    adapter_epochs: NonNegativeInt = 0
    """Epochs for the adapters and the heads together, after `train.epochs` for the heads alone."""
    layouts: Share = 0.3
    """The share of the texts that are learnt again as a list, table, log, chat or quoted mail."""
    swaps: Share = 0.15
    """The share of the texts that are learnt again with two dates swapped."""
    loss: str | None = None
    """A structured loss, such as margin, that is added for each text's order, under sym,trans."""
    loss_weight: PositiveFloat = 1.0
    """The weight of that loss."""

    event_threshold: Share = 0.35
    """An event is listed if it is at least this likely. Lower it to miss fewer."""
    retelling_threshold: Share = 0.5
    """Two tellings are one row if it is at least this likely that they tell the same."""
    date_threshold: Share = 0.6
    """No date is shown that is less likely than this."""
    inferred_threshold: Share = 0.8
    """Nor is one that only the story implies, unless it is this likely."""
    order_threshold: Share = 0.95
    """Only an order that is at least this likely bounds an event's days."""
