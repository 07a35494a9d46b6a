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
    """TempEval-3 awareness and time figures of TimeML files or folders."""
    figures = tempre.score_timeml(gold, system, convention=convention)
    times = tempre.score_times(gold, system)
    if as_json:
        print_json({"awareness": figures, "convention": convention, "times": times})
    else:
        row = [f"{value:.2f}" for value in figures.values()]
        print_table(f"Temporal awareness, {convention}", ["precision", "recall", "F1"], [row])
        if count := times.pop("times"):
            header = [name.replace("_f1", " F1") for name in times]
            print_table(f"{count} time expressions", header, [[f"{v:.2f}" for v in times.values()]])
