"""What a program can rely on, as data. `python tests/released_surface.py` prints it."""

import inspect
import json
import runpy
from importlib import metadata
from pathlib import Path

import click
from pydantic_core import to_jsonable_python

import tempre
import tempre.testing
from tempre_cli.main import main

# The entry points of these groups name files, and have no options.
SHIPPED_GROUPS = ("tempre.runs", "tempre.studies")
handed_out = runpy.run_path(str(Path(__file__).parents[1] / "docs/make_api.py"))["handed_out"]


def parameters(function):
    """Each is its name, how it may be passed, and whether it is required."""
    return [
        [given.name, given.kind.name, given.default is given.empty and "VAR" not in given.kind.name]
        for given in inspect.signature(function).parameters.values()
    ]


def members(owner):
    bases = [base for base in owner.__mro__ if base.__module__.startswith("tempre.")]
    names = {name for base in bases for name in (*vars(base), *inspect.get_annotations(base))}
    for name in sorted(names):
        if name in ("__init__", "__call__") or not name.startswith(("_", "model_")):
            member = getattr(owner, name, None)
            is_method = inspect.isfunction(member) or inspect.ismethod(member)
            yield name, parameters(member) if is_method else None
            if inspect.isclass(member) and name != "Options":
                yield from ((f"{name}.{inner}", takes) for inner, takes in members(member))


def only_handed_out(public):
    """The classes that api.md lists as results and fields. No program builds one."""
    reached = [thing for thing in public if inspect.isclass(thing) or inspect.isfunction(thing)]
    exported = len(reached)
    for thing in reached:
        reached += [found for found in dict.fromkeys(handed_out(thing)) if found not in reached]
    return reached[exported:]


def flags(command, path):
    yield path, sorted(word for flag in command.params for word in flag.opts + flag.secondary_opts)
    for name, inner in command.commands.items() if isinstance(command, click.Group) else ():
        yield from flags(inner, f"{path} {name}")


def choices(command, path):
    for flag in command.params:
        if isinstance(flag.type, click.Choice):
            yield f"{path} {flag.opts[0]}", sorted(flag.type.choices)
    for name, inner in command.commands.items() if isinstance(command, click.Group) else ():
        yield from choices(inner, f"{path} {name}")


def defaults(point):
    """Also of the options that no run stores, which a dump leaves out."""
    if point.group in SHIPPED_GROUPS:
        return {}
    options = point.load()().options
    return {name: to_jsonable_python(value) for name, value in options}


def surface():
    names, abstract, public = {}, {}, []
    for module in (tempre, tempre.testing):
        for name in sorted(module.__all__):
            thing, title = getattr(module, name), f"{module.__name__}.{name}"
            public.append(thing)
            names[title] = parameters(thing) if inspect.isfunction(thing) else None
            if inspect.isclass(thing):
                names |= {f"{title}.{member}": takes for member, takes in members(thing)}
                abstract[title] = sorted(getattr(thing, "__abstractmethods__", ()))
    for owner in only_handed_out(public):
        shown = ((member, takes) for member, takes in members(owner) if member != "__init__")
        names |= {f"{owner.__name__}.{member}": takes for member, takes in shown}
    points = metadata.distribution("tempre").entry_points
    names |= {f"spacy {point.name}": None for point in points.select(group="spacy_factories")}
    options = {
        f"{point.group} {point.name}": defaults(point)
        for point in points
        if point.group.startswith("tempre.")
    }
    options["train"] = tempre.Context(scheme=tempre.INTERVALS).training.model_dump(mode="json")
    commands = dict(flags(main, "tempre"))
    offered = dict(choices(main, "tempre"))
    return {
        "names": names,
        "abstract": abstract,
        "flags": commands,
        "choices": offered,
        "options": options,
    }


if __name__ == "__main__":
    parts = (
        f' "{part}": {{\n'
        + ",\n".join(f"  {json.dumps(key)}: {json.dumps(entries[key])}" for key in sorted(entries))
        + "\n }"
        for part, entries in surface().items()
    )
    print("{\n" + ",\n".join(parts) + "\n}")
