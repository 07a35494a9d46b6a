"""Writes api.md from the source's signatures and docstrings: `python docs/make_api.py`."""

import ast
import inspect
import re
import sys
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import ModuleType
from typing import Any

import tempre
import tempre.testing

PAGE = Path(__file__).with_name("api.md")
PREFACE = """\
<!-- fmt:off -->
# API reference

The public API is the names on this page. Take them from `tempre` and `tempre.testing`: the modules
that define them may change. The package is typed. `python docs/make_api.py` writes this page from
the docstrings.

Shapes are in parentheses: (V, L) is a row for each of V variables and a column for each of L
labels. A mistake that a user can correct raises `TempreError`. Signatures use these short names:

| Name | Meaning |
|---|---|
| `Floats`, `Ints`, `Bools` | NumPy arrays |
| `PathLike` | A path, or a string that is one |
| `Data` | A corpus's name, a path, a `Corpus` or a `Dataset` |
| `Constraints` | `"sym,trans"`, or a list of names and `ConstraintSet`s |
| `Settings` | Options under the keys of `--set`: `{"scorer.hidden": 60}` |
| `Kind`, of a plugin | One of `PLUGIN_KINDS` |
| `TrainOptions` | An attribute for each option that `tempre plugins show train` lists |
"""
# By the part of tempre that defines a name. The last takes the rest.
TOPICS = {
    "text": "Documents and corpora",
    "data": "Documents and corpora",
    "temporal": "Temporal reasoning",
    "structured": "Problems and decoders",
    "scoring": "Scorers and detectors",
    "neural": "Scorers and detectors",
    "runs": "Runs",
    "output": "Prediction",
    "prediction": "Prediction",
    "experiments": "Studies",
    "testing": "Conformance checks",
    "": "Plugins, files and errors",
}
MADE_BY_TEMPRE = ("Run", "PairGraph", "Plugin")
# Base classes that only keep imports one-way. Their members are shown as those of the subclass.
HIDDEN_BASES = ("Contents",)
SHOWN_DECORATORS = ("abstractmethod", "classmethod", "staticmethod", "property")
SHOWN_SPECIALS = ("__init__", "__call__", "__len__", "__iter__")


@cache
def definitions(module: ModuleType) -> dict[str, ast.stmt]:
    body = ast.parse(inspect.getsource(module)).body
    return {node.name: node for node in body if isinstance(node, ast.ClassDef | ast.FunctionDef)}


def defined(thing: Any) -> tuple[Any, ModuleType]:
    module = sys.modules[thing.__module__]
    return definitions(module)[thing.__name__], module


def value_of(node: ast.expr, module: ModuleType) -> str:
    """A named constant is shown as its value."""
    value = getattr(module, node.id, None) if isinstance(node, ast.Name) else None
    return repr(value) if isinstance(value, str | int | float) else ast.unparse(node)


def signature(node: ast.FunctionDef, module: ModuleType, indent: str = "") -> list[str]:
    given = node.args
    positional = [*given.posonlyargs, *given.args]
    defaults = [None] * (len(positional) - len(given.defaults)) + given.defaults

    def written(argument: ast.arg, default: ast.expr | None) -> str:
        return ast.unparse(argument) + (f" = {value_of(default, module)}" if default else "")

    parts = list(map(written, positional, defaults))
    if given.posonlyargs:
        parts.insert(len(given.posonlyargs), "/")
    if given.vararg or given.kwonlyargs:
        parts.append("*" + (ast.unparse(given.vararg) if given.vararg else ""))
    parts += map(written, given.kwonlyargs, given.kw_defaults)
    if "takes_choices" in map(ast.unparse, node.decorator_list):
        choices, home = defined(sys.modules[module.takes_choices.__module__].Choices)
        parts += (attribute(key, home) for key in choices.body if isinstance(key, ast.AnnAssign))
    elif given.kwarg:
        parts.append(f"**{ast.unparse(given.kwarg)}")
    start, end = f"{indent}def {node.name}(", f") -> {ast.unparse(node.returns)}"
    if len(line := start + ", ".join(parts) + end) <= 100:
        return [line]
    return [start, *(f"{indent}    {part}," for part in parts), indent + end]


def quoted(text: str | None, indent: str) -> list[str]:
    lines = f'"""{inspect.cleandoc(text)}"""'.splitlines() if text else []
    return [(indent + line).rstrip() for line in lines]


def members(node: ast.ClassDef, module: ModuleType, indent: str = "    ") -> Iterator[str]:
    for member, following in pairwise([*node.body, None]):
        if isinstance(member, ast.ClassDef):
            yield f"{indent}class {member.name}:"
            yield from members(member, module, indent + "    ")
        elif isinstance(member, ast.FunctionDef):
            yield from method(member, node.name, module, indent)
        elif isinstance(member, ast.Assign | ast.AnnAssign) and (line := attribute(member, module)):
            yield indent + line
            if isinstance(following, ast.Expr):
                yield from quoted(following.value.value, indent)


def method(node: ast.FunctionDef, owner: str, module: ModuleType, indent: str) -> Iterator[str]:
    if node.name == "__init__":
        yield from instance_attributes(node, indent)
        if owner in MADE_BY_TEMPRE:
            return
    if node.name in SHOWN_SPECIALS or not node.name.startswith("_"):
        yield ""
        names = (ast.unparse(each).removeprefix("cached_") for each in node.decorator_list)
        yield from (f"{indent}@{name}" for name in names if name in SHOWN_DECORATORS)
        *lines, last = signature(node, module, indent)
        docstring = quoted(ast.get_docstring(node), indent + "    ")
        yield from [*lines, last + (":" if docstring else ": ..."), *docstring]


def instance_attributes(constructor: ast.FunctionDef, indent: str) -> Iterator[str]:
    types = {argument.arg: argument.annotation for argument in constructor.args.args}
    for statement, following in pairwise([*constructor.body, None]):
        if not isinstance(statement, ast.Assign | ast.AnnAssign):
            continue
        targets = ast.unparse(statement).partition(" = ")[0]
        for name in re.findall(r"self\.([a-z]\w*)", targets):
            type_ = getattr(statement, "annotation", None) or types.get(name)
            plain = ast.unparse(statement.value).replace(",", " ").strip("()").split()
            stored_as_given = name in plain or isinstance(statement, ast.AnnAssign)
            yield indent + name + (f": {ast.unparse(type_)}" if type_ and stored_as_given else "")
            if isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant):
                yield from quoted(following.value.value, indent)


def attribute(node: ast.Assign | ast.AnnAssign, module: ModuleType) -> str | None:
    line, value = ast.unparse(node).partition(" = ")[0], node.value
    if line.startswith(("_", "model_config")):
        return None
    if isinstance(value, ast.Call) and ast.unparse(value.func) == "field":
        has_default = any(keyword.arg.startswith("default") for keyword in value.keywords)
        return line + (" = ..." if has_default else "")
    return line + (f" = {value_of(value, module)}" if value else "")


def entry(title: str, thing: Any) -> str:
    if isinstance(thing, tempre.Scheme):
        labels = ", ".join(thing.labels())
        return f"### `{title}`\n\nThe `Scheme` named `{thing.name}`: {labels}.\n"
    if isinstance(thing, tuple):
        return f"### `{title}`\n\nThe names {', '.join(f'`{name}`' for name in thing)}.\n"
    node, module = defined(thing)
    about = inspect.cleandoc(ast.get_docstring(node) or "")
    if isinstance(node, ast.FunctionDef):
        code = signature(node, module)
    else:
        hidden = [base for base in thing.__bases__ if base.__name__ in HIDDEN_BASES]
        bases = ", ".join(b.__name__ for b in thing.__bases__ if b not in (object, *hidden))
        lines = (line for owner in (*hidden, thing) for line in members(*defined(owner)))
        code = ["@dataclass"] if "__dataclass_fields__" in vars(thing) else []
        body = "\n".join(lines).strip("\n") or "    ..."
        code += [f"class {node.name}({bases}):".replace("()", ""), body]
    block = "\n".join(["```pyi", *code, "```"])
    return "\n\n".join(filter(None, [f"### `{title}`", about, block])) + "\n"


def handed_out(thing: Any) -> Iterator[type]:
    """tempre's classes that this function or class returns, holds or inherits from."""
    node, module = defined(thing)
    types = [node.returns] if isinstance(node, ast.FunctionDef) else list(node.bases)
    for member in node.body if isinstance(node, ast.ClassDef) else ():
        if isinstance(member, ast.FunctionDef) and not member.name.startswith("_"):
            types.append(member.returns)
        elif isinstance(member, ast.AnnAssign) and attribute(member, module):
            types.append(member.annotation)
    for name in (part for each in types for part in ast.walk(each) if isinstance(part, ast.Name)):
        found = getattr(module, name.id, None)
        own = inspect.isclass(found) and found.__module__.startswith("tempre.")
        if own and name.id in HIDDEN_BASES:
            yield from handed_out(found)
        elif own and f"| `{name.id}` |" not in PREFACE:
            yield found


def page() -> str:
    public = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in (tempre, tempre.testing)
        for name in sorted(module.__all__)
    }
    sections: dict[str, list[str]] = {topic: [] for topic in TOPICS.values()}
    for title, thing in public.items():
        part = getattr(thing, "__module__", ".").split(".")[1]
        sections[TOPICS.get(part, TOPICS[""])].append(entry(title, thing))
    reached = [thing for thing in public.values() if not isinstance(thing, tempre.Scheme | tuple)]
    exported = len(reached)
    for thing in reached:
        reached += [found for found in dict.fromkeys(handed_out(thing)) if found not in reached]
    sections["Types that are only handed to you"] = [
        "These are results, fields and base classes of the above. They are not imported by name.\n",
        *(entry(each.__name__, each) for each in sorted(reached[exported:], key=repr)),
    ]
    parts = (part for topic, own in sections.items() for part in (f"## {topic}\n", *own))
    return "\n".join([PREFACE, *parts])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
