"""Choosing a scheme by its name, a corpus's name, or the labels in use."""

from collections.abc import Iterable

from tempre.errors import unknown
from tempre.plugins import registry
from tempre.temporal.schemes import BUILT_IN, TIMEML, Scheme, parse_label


def choose_scheme(choice: str | Scheme | None, labels: Iterable[str] = ()) -> Scheme:
    if isinstance(choice, Scheme):
        return choice
    if choice is None:
        used = {parse_label(label, TIMEML.labels()) for label in labels}
        return next(scheme for scheme in BUILT_IN.values() if used <= set(scheme.labels()))
    if choice in BUILT_IN:
        return BUILT_IN[choice]
    if choice not in registry.plugin_names("corpus"):
        raise unknown("scheme", choice, [*BUILT_IN, *registry.plugin_names("corpus")])
    scheme: Scheme = registry.load_plugin("corpus", choice).scheme
    return scheme
