"""The base of the plugin interfaces, and typed options."""

from abc import ABC
from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar

import pydantic

from tempre.errors import TempreError, unknown


class Options(pydantic.BaseModel):
    """Typed options. Give each a type, a default, and a docstring below it as its help."""

    model_config = pydantic.ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )


SomeOptions = TypeVar("SomeOptions", bound=Options)


def parse_options(model: type[SomeOptions], values: Mapping[str, Any], section: str) -> SomeOptions:
    for key in values:
        if key not in model.model_fields:
            known = (f"{section}.{name}" for name in model.model_fields)
            raise unknown("option", f"{section}.{key}", known)
    try:
        return model(**values)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        key = ".".join([section, *map(str, first["loc"][:1])])
        if first["type"] == "missing":
            raise TempreError(f"Option {key} is needed. Give it with --set {key}=VALUE.") from None
        raise TempreError(f"Option {key} cannot be {first['input']!r}: {first['msg']}.") from None


class Softness(Options):
    """The option that every constraint set has, unless it has its own of that name."""

    weight: pydantic.NonNegativeFloat | None = None
    """Lets the set be broken, at this cost for each violation. Without it, the set must hold."""


class Plugin(ABC):
    """A configured plugin. The first line of a subclass's docstring is its summary.

    A subclass declares its options in a nested class `Options`, and reads them as `self.options`.
    """

    Options: ClassVar[type[Options]] = Options
    options: Any
    # A constraint set's `NAME.weight`, which core keeps for it.
    _weight: float | None = None

    def __init__(self, **options: Any) -> None:
        self.options = parse_options(self.Options, options, type(self).__name__)

    def check(self) -> None:  # noqa: B027 (optional)
        """Raise `TempreError` if something that the plugin needs is missing here.

        It is called before any long job, so it should be quick.
        """
