"""tempre predict"""

from typing import Any

import click

import tempre
from tempre_cli import options
from tempre_cli.again import command_with_corrections


@click.command()
@click.argument("path", metavar="RUN")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@click.option(
    "--format",
    type=click.Choice(tempre.OUTPUT_FORMATS, case_sensitive=False),
    help="[default: by --out's suffix; text in a terminal; otherwise json]",
)
@click.option(
    "--out",
    "-o",
    type=click.Path(),
    help="A file, or a folder (no suffix) for a file a document.  [default: standard output]",
)
@options.date
@click.option("--pins", type=click.Path(), help="A file of corrections, or of relations to keep.")
@click.option("--stated", is_flag=True, help="Keep only stated, counted and pinned dates.")
@options.reader
@options.tagger
@click.option(
    "--scorer",
    metavar="NAME",
    shell_complete=options.plugin_names("scorer"),
    help="Score the pairs of events with a scorer that needs no training, such as llm.",
)
@click.option(
    "--window",
    type=click.IntRange(min=0),
    metavar="N",
    help="Pair events up to N sentences apart.  [default: as in training]",
)
@click.option(
    "--decoder",
    metavar="NAME",
    shell_complete=options.plugin_names("decoder"),
    help="The decoder.  [default: the run's own if it can keep a timeline, otherwise highs]",
)
@click.option(
    "--constraints",
    metavar="A,B",
    shell_complete=options.plugin_names("constraints"),
    help="Constraint sets, or none.  [default: the run's own, and timeline]",
)
@options.settings
@options.device
@click.option("--jobs", type=int, default=1, show_default=True, help="Worker processes.")
@click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler to run on.")
def predict(
    path: str, paths: tuple[str, ...], settings: dict[str, str], device: str | None, **choices: Any
) -> None:
    """Find a text's events and put them on a timeline.

    Each FILE is plain text, TimeML, JSON Lines or a folder of these, and - is standard input.
    Events are detected, unless the file gives them or marks them like <e>this</e>.
    """
    command = command_with_corrections()
    of_scorer = options.taken(settings, "scorer")
    scorer = choices.pop("scorer")
    run = tempre.load_run(
        path, settings=None if scorer else of_scorer, **options.given(device=device)
    )
    run = run.with_scorer(scorer, of_scorer) if scorer else run
    tempre.write_predictions(
        run, paths, settings=settings, page_command=command, **options.given(**choices)
    )
