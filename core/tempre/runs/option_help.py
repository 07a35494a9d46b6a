"""The options that `--set` takes, described."""

from typing import Any

from tempre.data.loading import DataOptions
from tempre.plugins import registry
from tempre.plugins.base import Options, Softness
from tempre.plugins.listing import described_options, description
from tempre.scoring.options import TrainOptions


def describe_plugin(name: str) -> list[dict[str, Any]]:
    """The `kind`, `package`, `description` and `options` of each plugin that has this name.

    `train` gives the options of training, and `data` those of every corpus.
    """

    def entry(kind: str | None, package: str, owner: type, options: Any) -> dict[str, Any]:
        about = {"kind": kind, "name": name, "package": package, "description": description(owner)}
        return {**about, "options": options}

    sections: dict[str, type[Options]] = {"train": TrainOptions, "data": DataOptions}
    if shared := sections.get(name):
        return [entry(None, "tempre", shared, described_options(name, shared))]
    entries = []
    for kind in registry.kinds_of(name):
        found = registry.plugin_class(kind, name)
        [point] = (point for point in registry.entry_points(kind) if point.name == name)
        own = described_options(registry.section_of(kind, name), found.Options)
        if kind == "constraints" and "weight" not in found.Options.model_fields:
            own += described_options(name, Softness)
        entries.append(entry(kind, registry.package_of(point), found, own))
    return entries
