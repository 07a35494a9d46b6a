"""What training gives, and its two files."""

from dataclasses import dataclass, field
from pathlib import Path

import pydantic

import tempre

FORMAT = 1
STATE, WEIGHTS = "state.json", "weights.safetensors"


class _Versioned(pydantic.BaseModel):
    format: int = FORMAT


class State(_Versioned):
    revision: str
    """The encoder's commit, or the hash of its folder."""
    temperatures: dict[str, pydantic.PositiveFloat] = {}
    """By head, what its logits are divided by, so that its probabilities fit the dev data."""


@dataclass(frozen=True)
class Learnt:
    """`weights` is a safetensors file of the adapters and the heads. It holds no text."""

    state: State
    weights: bytes = field(repr=False)

    def save(self, folder: Path) -> None:
        (folder / STATE).write_text(self.state.model_dump_json(indent=1), encoding="utf-8")
        (folder / WEIGHTS).write_bytes(self.weights)

    @classmethod
    def load(cls, folder: Path) -> "Learnt":
        try:
            content = (folder / STATE).read_text(encoding="utf-8-sig", errors="replace")
            if (version := _Versioned.model_validate_json(content).format) > FORMAT:
                raise tempre.TempreError(
                    f"{folder / STATE} has format {version}, and this tempre reads up to {FORMAT}. "
                    "Upgrade tempre."
                )
            return cls(State.model_validate_json(content), (folder / WEIGHTS).read_bytes())
        except (OSError, pydantic.ValidationError) as error:
            raise tempre.TempreError(
                f"The reader in {folder} is damaged ({str(error).splitlines()[0]}). "
                "Restore the run from a copy."
            ) from error
