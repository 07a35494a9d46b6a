"""Finding and loading plugins by name, through entry points.

Stevedore loads every plugin. The list that it loads from is the standard library's, because
stevedore's own has three faults here: it comes from a disk cache that can miss a recent install,
it drops the package that runs and messages name, and making it imports every plugin, torch's too.
"""

import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from functools import cache
from importlib import metadata
from typing import Any

import pydantic
from stevedore import DriverManager

import tempre
from tempre.errors import TempreError, unknown
from tempre.plugins.base import Plugin, Softness, parse_options
from tempre.plugins.kinds import KINDS, SHIPPED, Kind, Shipped


class PluginRecord(pydantic.BaseModel):
    """What a run remembers of a plugin. An unregistered one has no package."""

    name: str
    package: str | None
    version: str | None
    options: dict[str, Any]

    def __str__(self) -> str:
        return f"{self.name!r}" + (f" of the package {self.package}" if self.package else "")


@cache
def entry_points(kind: Kind | Shipped) -> tuple[metadata.EntryPoint, ...]:
    groups = {str(name): own.group for name, own in KINDS.items()} | SHIPPED
    if not (group := groups.get(kind)):
        raise unknown("kind of plugin", kind, KINDS)
    return tuple(sorted(metadata.entry_points(group=group), key=lambda point: point.name))


def plugin_names(kind: Kind | Shipped) -> list[str]:
    """The names of the installed plugins of a kind, or of studies or runs. It imports none."""
    return sorted({point.name for point in entry_points(kind)})


def kinds_of(name: str) -> list[Kind]:
    """Each kind has its own names, so one name can belong to several plugins."""
    if kinds := [kind for kind in KINDS if name in plugin_names(kind)]:
        return kinds
    raise unknown("plugin", name, {known for kind in KINDS for known in plugin_names(kind)})


def package_of(point: metadata.EntryPoint) -> str:
    return point.dist.name if point.dist else point.module


def section_of(kind: Kind, name: str) -> str:
    """What stands before the dot in the plugin's `--set` keys."""
    return {"constraints": name, "corpus": "data"}.get(kind, kind)


class _Driver(DriverManager[Any]):
    """Unlike stevedore's other managers, this one raises, and imports only the name asked for."""

    def __init__(self, point: metadata.EntryPoint) -> None:
        self._point = point
        super().__init__(point.group, point.name)

    def list_entry_points(self) -> list[metadata.EntryPoint]:
        return [self._point]


def _imported(point: metadata.EntryPoint, culprit: str) -> Any:
    try:
        # Standard output carries results, which a plugin's greeting would spoil.
        with redirect_stdout(sys.stderr):
            return _Driver(point).driver
    except (Exception, SystemExit) as error:
        absent = error.name if isinstance(error, ModuleNotFoundError) else None
        if absent and absent.partition(".")[0] != point.module.partition(".")[0]:
            raise TempreError(
                f"{culprit} needs the module {absent}, which is not installed. Install it."
            ) from error
        raise TempreError(
            f"{culprit} failed to import ({type(error).__name__}: {error}). "
            "Repair or reinstall the package."
        ) from error


@cache
def plugin_class(kind: Kind, name: str) -> type[Any]:
    points = [point for point in entry_points(kind) if point.name == name]
    if not points:
        raise unknown("constraint set" if kind == "constraints" else kind, name, plugin_names(kind))
    packages = " and ".join(sorted(map(package_of, points)))
    if len(points) > 1:  # Stevedore would import both before it noticed.
        raise TempreError(
            f"The {kind} plugin {name!r} is registered twice, by {packages}. Uninstall one."
        )
    culprit = f"The {kind} plugin {name!r} of the package {packages}"
    found, base = _imported(points[0], culprit), getattr(tempre, KINDS[kind].interface)
    if not (isinstance(found, type) and issubclass(found, base)):
        raise TempreError(f"{culprit} must be a subclass of tempre.{KINDS[kind].interface}.")
    options = getattr(found, "Options", None)
    if not (isinstance(options, type) and issubclass(options, base.Options)):
        raise TempreError(
            f"{culprit} must derive its Options from tempre.{KINDS[kind].interface}.Options."
        )
    if missing := sorted(getattr(found, "__abstractmethods__", ())):
        raise TempreError(f"{culprit} must define {', '.join(missing)}.")
    return found


def load_plugin(kind: Kind, name: str, /, **options: Any) -> Any:
    """The installed plugin of this name and kind, which is one of the `PLUGIN_KINDS`."""
    found = plugin_class(kind, name)
    weight, options = without_weight(kind, found, options, name)
    # So that errors name the key as it is typed.
    parse_options(found.Options, options, section_of(kind, name))
    plugin = found(**options)
    vars(plugin).update(weight)
    return plugin


def without_weight(
    kind: Kind, own: type[Plugin], options: Mapping[str, Any], name: str
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The attribute that a set's `weight` becomes, if one is given, and the other options."""
    rest = dict(options)
    if kind != "constraints" or "weight" not in rest or "weight" in own.Options.model_fields:
        return {}, rest
    return {"_weight": parse_options(Softness, {"weight": rest.pop("weight")}, name).weight}, rest


def record_of(kind: Kind, plugin: Plugin) -> PluginRecord:
    own = type(plugin)
    options = plugin.options.model_dump(mode="json")
    if plugin._weight is not None:
        options["weight"] = plugin._weight
    for point in entry_points(kind):
        # A package may register a class that it imports from one of its submodules.
        related = own.__module__.startswith(point.module) and point.attr == own.__qualname__
        if related and point.dist and point.load() is own:
            package, version = point.dist.name, point.dist.version
            return PluginRecord(name=point.name, package=package, version=version, options=options)
    return PluginRecord(name=own.__qualname__, package=None, version=None, options=options)


def require(kind: Kind, record: PluginRecord) -> None:
    if record.name not in plugin_names(kind):
        fix = (
            f"Install the package {record.package} (the run used version {record.version})."
            if record.package
            else "It was never registered: add an entry point of that name to a package."
        )
        raise TempreError(
            f"The run needs the {kind} plugin {record.name!r}, which is absent. {fix}"
        )


def restore(kind: Kind, record: PluginRecord) -> Any:
    require(kind, record)
    return load_plugin(kind, record.name, **record.options)
