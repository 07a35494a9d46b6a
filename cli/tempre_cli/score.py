"""tempre score"""

from typing import Any

import click

import tempre
from tempre_cli import options
from tempre_cli.printing import print_json, print_table


@click.command()
@click.argument("gold", type=click.Path())
@click.argument("system", type=click.Path())
@click.option(
    "--convention",
    type=click.Choice(["vague-as-none", "vague-as-label"]),
    default="vague-as-none",
    show_default=True,
    help="Whether a VAGUE link counts, as it does in the official scorer.",
)
@options.as_json
def score(gold: str, system: str, convention: Any, as_json: bool) -> None:
    """TempEval-3 awareness of TimeML files or folders."""
    figures = tempre.score_timeml(gold, system, convention=convention)
    if as_json:
        print_json({"awareness": figures, "convention": convention})
    else:
        row = [f"{value:.2f}" for value in figures.values()]
        print_table(f"Temporal awareness, {convention}", ["precision", "recall", "F1"], [row])
