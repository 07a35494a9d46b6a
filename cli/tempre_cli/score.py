"""tempre score"""

import click

import tempre
from tempre_cli import options
from tempre_cli.printing import print_json, print_table


@click.command()
@click.argument("gold", type=click.Path())
@click.argument("system", type=click.Path())
@options.as_json
def score(gold: str, system: str, as_json: bool) -> None:
    """TempEval-3 awareness of TimeML files or folders."""
    figures = tempre.score_timeml(gold, system)
    if as_json:
        print_json({"awareness": figures})
    else:
        row = [f"{value:.2f}" for value in figures.values()]
        print_table("Temporal awareness", ["precision", "recall", "F1"], [row])
