"""Describing the installed plugins and their options, whether or not they work."""

import inspect
from dataclasses import dataclass
from importlib import metadata
from typing import Any

from tempre.errors import TempreError
from tempre.plugins import registry
from tempre.plugins.base import Options
from tempre.plugins.kinds import Kind


@dataclass(frozen=True)
class ListedPlugin:
    """`problem` says why the plugin cannot run here with its default options."""

    kind: Kind
    name: str
    package: str
    version: str | None
    summary: str
    problem: str | None


def list_plugins(kind: Kind) -> list[ListedPlugin]:
    """The installed plugins of a kind. It imports each, to see whether it can run here."""
    return [_probed(kind, point) for point in registry.entry_points(kind)]


def _probed(kind: Kind, point: metadata.EntryPoint) -> ListedPlugin:
    summary, problem = "", None
    try:
        summary = description(registry.plugin_class(kind, point.name)).partition("\n")[0]
        registry.load_plugin(kind, point.name).check()
    except TempreError as error:
        problem = str(error)
    except Exception as error:  # One plugin's bug must not hide the others.
        problem = f"It failed to start ({type(error).__name__}: {error}). Repair its package."
    version = point.dist.version if point.dist else None
    return ListedPlugin(kind, point.name, registry.package_of(point), version, summary, problem)


def description(plugin: type) -> str:
    """The class's own docstring, never an interface's."""
    return inspect.cleandoc(plugin.__doc__ or "")


def described_options(section: str, model: type[Options]) -> list[dict[str, Any]]:
    """For each option: its key, type, whether it is required, its default and its help."""
    schema = model.model_json_schema()
    return [
        {
            "key": f"{section}.{name}",
            "type": _type_in_words(schema["properties"][name], schema.get("$defs", {})),
            "required": field.is_required(),
            "default": schema["properties"][name].get("default"),
            "help": " ".join((field.description or "").split()),
        }
        for name, field in model.model_fields.items()
    ]


_BOUNDS = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}


def _type_in_words(schema: dict[str, Any], named: dict[str, Any]) -> str:
    schema = named.get(schema.get("$ref", "").rpartition("/")[2], schema)
    if "anyOf" in schema:
        given = [part for part in schema["anyOf"] if part.get("type") != "null"]
        return " or ".join(_type_in_words(part, named) for part in given)
    if "enum" in schema:
        return ", ".join(map(str, schema["enum"]))
    bounds = [f"{sign} {schema[key]:g}" for key, sign in _BOUNDS.items() if key in schema]
    return f"{schema.get('type', 'any')} {', '.join(bounds)}".strip()
