"""Tables and JSON on standard output."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import click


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
