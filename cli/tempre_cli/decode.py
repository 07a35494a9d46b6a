"""tempre decode"""

import json
from typing import Any

import click

import tempre
from tempre_cli import options
from tempre_cli.printing import capped


@click.command()
@click.argument("file", type=click.Path(allow_dash=True))
@options.decoder
@options.constraints
@click.option("--scheme", metavar="NAME", help="A scheme or corpus.  [default: by the labels]")
@options.settings
def decode(file: str, **choices: Any) -> None:
    """Find the best consistent labels for a score file.

    Prints the rows of FILE (JSON Lines; - is standard input), each with a label added.

    \b
    A row: {"doc": "d1", "source": "e1", "target": "e2",
            "scores": {"BEFORE": 0.7, "AFTER": 0.3}}
    Add "pin": "BEFORE" to a row whose label you are sure of.
    """
    decoded = tempre.decode_file(file, **options.given(**choices))
    click.echo("".join(json.dumps(row) + "\n" for row in decoded.rows), nl=False)
    click.echo(decoded.summary(), err=True)
    if decoded.failed:
        names = ", ".join(capped([*map(repr, decoded.failed)]))
        raise click.ClickException(
            f"No consistent labelling was found for {names}, whose "
            "labels are null. If the status is unknown, raise decoder.time_limit. If it is "
            "infeasible, loosen the constraints."
        )
