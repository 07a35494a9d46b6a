"""Tables and JSON on standard output."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click

MOST_LISTED = 50


def most_listed() -> int:
    verbose = click.get_current_context().find_root().params.get("verbose")
    return sys.maxsize if verbose else MOST_LISTED


def left_out(count: int) -> str:
    return f"...and {count:,} more like these. `tempre --verbose COMMAND` shows them all."


def capped(items: Sequence[object]) -> list[str]:
    most = most_listed()
    return [*map(str, items[:most]), *([left_out(len(items) - most)] if items[most:] else [])]


def print_json(content: Any) -> None:
    click.echo(json.dumps(content, indent=1))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Floats get one decimal. Cells are plain text, never markup, and are never cut short."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[f"{c:.1f}" if isinstance(c, float) else str(c) for c in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        numeric = index and all(row[index][:1] in "0123456789+-" for row in cells)
        table.add_column(Text(name), justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    console = Console()
    if not console.is_terminal:
        console.width = 200
    if title:
        console.print(Text(title, style="bold"), soft_wrap=True)
    console.print(table)
    console.print()
