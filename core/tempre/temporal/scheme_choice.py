"""Choosing a scheme by its name, a corpus's name, or the labels in use."""

from collections.abc import Iterable, Mapping

from tempre.errors import TempreError, unknown
from tempre.plugins import registry
from tempre.temporal.schemes import BUILT_IN, KNOWN_LABELS, Scheme, parse_label, spelled


def choose_scheme(choice: str | Scheme | None, labels: Iterable[str] = ()) -> Scheme:
    if isinstance(choice, Scheme):
        return choice
    if choice is None:
        used = {parse_label(label, KNOWN_LABELS) for label in labels}
        if fitting := [own for own in BUILT_IN.values() if used <= set(own.labels())]:
            return fitting[0]
        raise TempreError(f"No one scheme has the labels {', '.join(sorted(used))}.")
    if choice in BUILT_IN:
        return BUILT_IN[choice]
    if choice not in registry.plugin_names("corpus"):
        raise unknown("scheme", choice, [*BUILT_IN, *registry.plugin_names("corpus")])
    scheme: Scheme = registry.load_plugin("corpus", choice).scheme
    return scheme


def label_map(given: str | Mapping[str, str] | None) -> dict[str, str]:
    """From `earlier=BEFORE,later=AFTER` or a mapping, with both sides spelt as tempre spells."""
    if not isinstance(given, str):
        return {spelled(theirs): spelled(own) for theirs, own in (given or {}).items()}
    parts = [part.partition("=") for part in given.split(",") if part.strip()]
    if bad := [theirs for theirs, _, own in parts if not (theirs.strip() and own.strip())]:
        raise TempreError(f"Cannot read {bad[0]!r} among the labels. Write it like earlier=BEFORE.")
    return {spelled(theirs): spelled(own) for theirs, _, own in parts}
