"""tempre chronology"""

from typing import Any

import click

import tempre
from tempre_cli import options
from tempre_cli.again import command_with_corrections


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path())
@click.option(
    "--format",
    type=click.Choice(tempre.CHRONOLOGY_FORMATS, case_sensitive=False),
    help="[default: by --out's suffix; text in a terminal; otherwise json]",
)
@click.option(
    "--out", "-o", type=click.Path(), default="-", help="A file.  [default: standard output]"
)
@click.option("--since", metavar="DATE", help="Only rows on or after this day, month or year.")
@click.option("--until", metavar="DATE", help="Only rows on or before it.")
@click.option("--words", metavar="WORDS", help="Only rows with all of these words.")
@click.option(
    "--source",
    metavar="NAME",
    multiple=True,
    help="Only rows told in a file that is named like this, such as '*.pdf'. Repeatable.",
)
@options.date
@click.option("--pins", type=click.Path(), help="A file of corrections.")
@click.option("--stated", is_flag=True, help="Keep only stated, counted and pinned dates.")
@click.option(
    "--keep",
    metavar="FOLDER",
    type=click.Path(),
    help="Keep the readings here, so that next time only new and changed files are read.",
)
@click.option("--run", metavar="RUN", help="A run of your own.  [default: the shipped one]")
@options.reader
@options.tagger
@options.settings
@options.device
@click.option("--jobs", type=int, default=1, show_default=True, help="Worker processes.")
@click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler to run on.")
def chronology(paths: tuple[str, ...], run: str | None, device: str | None, **choices: Any) -> None:
    """Merge the events of many documents into one chronology, with sources.

    Each PATH is a file or a folder of PDF, Word, mail, web pages, chats, tables or text. A row is
    one happening, with each sentence that tells it. Sources that disagree are marked as a conflict.
    """
    loaded = tempre.load_run(run or "timeline", **options.given(device=device))
    tempre.chronology(
        paths, run=loaded, page_command=command_with_corrections(), **options.given(**choices)
    )
