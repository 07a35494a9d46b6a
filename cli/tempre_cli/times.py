"""tempre times"""

from typing import Any

import click

import tempre
from tempre_cli import options


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@options.date
@options.tagger
@options.settings
def times(paths: tuple[str, ...], **choices: Any) -> None:
    """Find a text's dates, times and durations, and give their values.

    Prints a line of JSON for each document. Each FILE is as for `tempre predict`.
    """
    tempre.write_times(paths, **options.given(**choices))
