"""What a program can rely on, as data. `python tests/released_surface.py` prints it."""

import inspect
import json
from importlib import metadata

import click

import tempre
import tempre.testing
from tempre_cli.main import main

PLUGIN_GROUPS = ("tempre.scorers", "tempre.decoders", "tempre.constraints", "tempre.corpora")


def parameters(function):
    """Each is its name, how it may be passed, and whether it is required."""
    return [
        [each.name, each.kind.name, each.default is each.empty and "VAR" not in each.kind.name]
        for each in inspect.signature(function).parameters.values()
    ]


def members(owner):
    own = [base for base in owner.__mro__ if base.__module__.startswith("tempre.")]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    for name in sorted(names):
        if name in ("__init__", "__call__") or not name.startswith(("_", "model_")):
            member = getattr(owner, name, None)
            is_method = inspect.isfunction(member) or inspect.ismethod(member)
            yield name, parameters(member) if is_method else None


def flags(command, path):
    yield path, sorted(word for each in command.params for word in each.opts + each.secondary_opts)
    for name, inner in command.commands.items() if isinstance(command, click.Group) else ():
        yield from flags(inner, f"{path} {name}")


def surface():
    names, abstract = {}, {}
    for module in (tempre, tempre.testing):
        for name in sorted(module.__all__):
            thing, title = getattr(module, name), f"{module.__name__}.{name}"
            names[title] = parameters(thing) if inspect.isfunction(thing) else None
            if inspect.isclass(thing):
                names |= {f"{title}.{member}": own for member, own in members(thing)}
                abstract[title] = sorted(getattr(thing, "__abstractmethods__", ()))
    options = {
        f"{group} {point.name}": point.load()().options.model_dump(mode="json")
        for group in PLUGIN_GROUPS
        for point in metadata.entry_points(group=group)
        if point.dist.name == "tempre"
    }
    options["train"] = tempre.Context(scheme=tempre.INTERVALS).training.model_dump(mode="json")
    commands = dict(flags(main, "tempre"))
    return {"names": names, "abstract": abstract, "flags": commands, "options": options}


if __name__ == "__main__":
    parts = (
        f' "{part}": {{\n'
        + ",\n".join(f"  {json.dumps(key)}: {json.dumps(own[key])}" for key in sorted(own))
        + "\n }"
        for part, own in surface().items()
    )
    print("{\n" + ",\n".join(parts) + "\n}")
