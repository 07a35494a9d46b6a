"""tempre errors"""

from typing import Any

import click

import tempre
from tempre_cli import options
from tempre_cli.printing import print_json, print_table


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True)
@click.option("--sample", type=click.IntRange(0), help="How many errors to show.  [default: 50]")
@click.option("--seed", type=int, help="Chooses the sample.  [default: 0]")
@options.data
@options.as_json
def errors(runs: tuple[str, ...], as_json: bool, **choices: Any) -> None:
    """Show the test pairs that all the runs get wrong."""
    found = tempre.shared_errors(runs, **options.given(**choices))
    if as_json:
        print_json(found)
        return
    for error in found["sample"]:
        flags = f" ({', '.join(error['flags'])})" if error["flags"] else ""
        click.secho(
            f"{error['doc']} {error['source']} {error['target']}: gold {error['gold']}, "
            f"predicted {', '.join(dict.fromkeys(error['predicted']))}{flags}",
            bold=True,
        )
        click.echo(f"  {error['context']}\n")
    print_table(
        f"{found['errors']} of {found['pairs']} pairs are wrong in every run",
        ["flag", "% of those", "% of all pairs"],
        ([flag, *shares.values()] for flag, shares in found["flags"].items()),
    )
