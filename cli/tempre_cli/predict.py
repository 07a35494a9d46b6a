"""tempre predict"""

import logging
from pathlib import Path

import click

import tempre
from tempre_cli import options

log = logging.getLogger("tempre")

FORMATS = ("text", "json", "csv", "scores", "timeml", "dot", "html")


@click.command()
@click.argument("path", metavar="RUN")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@click.option(
    "--format",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="[default: by --out's suffix; text in a terminal; otherwise json]",
)
@click.option(
    "--out",
    "-o",
    type=click.Path(path_type=Path),
    help="A file, or a folder (no suffix) for a file a document.  [default: standard output]",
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
    help="The decoder.  [default: the run's own if it is exact, otherwise highs]",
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
    path: str,
    paths: tuple[str, ...],
    format: str | None,
    out: Path | None,
    window: int | None,
    decoder: str | None,
    constraints: str | None,
    settings: dict[str, str],
    device: str | None,
    jobs: int,
    cluster: str | None,
) -> None:
    """Find a text's events and put them on a timeline.

    Each FILE is plain text, TimeML, JSON Lines or a folder of these, and - is standard input.
    Events are detected, unless the file gives them or marks them like <e>this</e>.
    """
    from tempre.prediction import bulk, reading
    from tempre.prediction.failures import Failures
    from tempre.prediction.predictor import Predictor
    from tempre.prediction.writing import Writer

    of_scorer = {key: settings.pop(key) for key in list(settings) if key.startswith("scorer.")}
    run = tempre.load_run(path, settings=of_scorer, **options.given(device=device))
    files, failures = reading.input_files(paths), Failures()
    writer = Writer(format, None if out == Path("-") else out, files)
    predictor = Predictor(run, decoder, constraints, settings, window)
    writer.write(bulk.predictions(predictor, files, failures, jobs, cluster), failures)
    if writer.out and writer.written:
        log.info("Wrote %d document%s to %s", writer.written, "s" * (writer.written != 1), out)
    failures.raise_if_any()
