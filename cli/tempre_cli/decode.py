"""tempre decode"""

import json
from pathlib import Path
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
@click.option("--labels", metavar="A=B,C=D", help="Map the file's labels, like earlier=BEFORE.")
@options.convention
@click.option("--format", type=click.Choice(["json", "csv"], case_sensitive=False), default="json")
@options.settings
@click.option("--margins", is_flag=True, help="Add the objective lost if a row's label changed.")
@click.option("--best", type=int, metavar="K", help="Add the labels of the K best labellings.")
@click.option("--implied", is_flag=True, help="Add the unlisted pairs that follow.")
@click.option(
    "--summary",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write the objective, its bound and the status to this JSON file.",
)
def decode(file: str, summary: Path | None, format: str, **choices: Any) -> None:
    """Find the best consistent labels for a file of scores or votes.

    Prints the rows of FILE (JSON Lines or CSV; - is standard input), each with a label added.

    \b
    A row: {"doc": "d1", "source": "e1", "target": "e2",
            "scores": {"BEFORE": 0.7, "AFTER": 0.3}}
    Add "pin": "BEFORE" to a row whose label you are sure of.
    A votes file has a row for each answer, with doc, source, target and label.
    """
    if summary and summary.exists() and Path(file).exists() and summary.samefile(file):
        raise click.UsageError(f"{summary} is the input. Give --summary another file.")
    decoded = tempre.decode_file(file, **options.given(**choices))
    lines = (json.dumps(row) + "\n" for row in decoded.rows)
    click.echo(
        (decoded.csv() if format == "csv" else "".join(lines)).encode(errors="replace"), nl=False
    )
    click.echo(decoded.summary(), err=True)
    if summary:
        with tempre.written_whole(summary) as draft:
            draft.write_text(json.dumps(decoded.figures(), indent=2) + "\n", encoding="utf-8")
    if decoded.failed:
        reasons = [f"\n{n!r}: {d.conflict}" for n, d in decoded.documents.items() if d.conflict]
        names = ", ".join(capped([*map(repr, decoded.failed)]))
        raise click.ClickException(
            f"No consistent labelling was found for {names}, whose "
            "labels are null. If the status is unknown, raise decoder.time_limit. If it is "
            "infeasible, loosen the constraints." + "".join(capped(reasons))
        )
