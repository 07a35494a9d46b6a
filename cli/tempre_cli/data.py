"""tempre data"""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import tempre
from tempre_cli import options
from tempre_cli.printing import capped, print_json, print_table

corpus_names = options.plugin_names("corpus")


@click.group()
def data() -> None:
    """Count, fetch, check and convert corpora."""


def data_options(settings: dict[str, str]) -> dict[str, Any]:
    if others := [key for key in settings if not key.startswith("data.")]:
        raise click.ClickException(
            f"The option {others[0]!r} belongs to nothing in use here. Write data.OPTION."
        )
    return {key.removeprefix("data."): value for key, value in settings.items()}


@data.command()
@click.argument("name", metavar="NAME|PATH", shell_complete=corpus_names)
@options.settings
@options.as_json
def stats(name: str, settings: dict[str, str], as_json: bool) -> None:
    """Documents, events, pairs and labels in each split."""
    dataset = tempre.load_data(name, **data_options(settings))
    splits = dataset.stats()
    if as_json:
        print_json(splits)
        return
    columns = list(splits.values())
    for counts in columns:
        counts.update(counts.pop("labels"))
    rows = ([key.replace("causal_", "causal "), *(c[key] for c in columns)] for key in columns[0])
    print_table(f"{dataset.name}, in the scheme {dataset.scheme.name}", ["", *splits], rows)


@data.command()
@click.argument("name", metavar="NAME|PATH", shell_complete=corpus_names)
@click.option("--with-times", is_flag=True, help="Seek contradictions through links to times too.")
@options.settings
@options.as_json
def check(name: str, with_times: bool, settings: dict[str, str], as_json: bool) -> None:
    """List broken references, conflicts and contradictions.

    The exit status is 1 if there are any.
    """
    faults = tempre.check_data(name, with_times=with_times, **data_options(settings))
    if as_json:
        print_json({"faults": [asdict(fault) for fault in faults]})
    elif faults:
        found = Counter(fault.kind for fault in faults)
        for kind in found:
            click.echo("\n\n".join(capped([f for f in faults if f.kind == kind])) + "\n")
        places = {(f.kind, f.place or f.message, f.document) for f in faults}
        documents = Counter(kind for kind, _, _ in places)
        rows = ([kind, count, documents[kind]] for kind, count in found.items())
        print_table("", ["fault", "found", "documents"], rows)
    else:
        click.echo(f"Found no faults in {name}")
    if faults:
        raise SystemExit(1)


@data.command()
@click.argument("name", metavar="NAME|PATH", shell_complete=corpus_names)
@click.argument("out", type=click.Path())
@options.settings
@click.option("--overwrite", is_flag=True, help="Replace the corpus that OUT holds.")
def convert(name: str, out: str, settings: dict[str, str], overwrite: bool) -> None:
    """Save a corpus as JSON Lines or TimeML.

    OUT is a JSON Lines file if it ends in .jsonl, and otherwise a folder of TimeML files.
    """
    dataset = tempre.save_data(name, out, overwrite=overwrite, **data_options(settings))
    count = sum(map(len, dataset.splits.values()))
    click.echo(f"Saved {count} document{'s' * (count != 1)} in {out}")


@data.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True, shell_complete=corpus_names)
@click.option(
    "--to",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder that another machine can use offline as TEMPRE_DATA.",
)
def fetch(names: tuple[str, ...], to: Path | None) -> None:
    """Download corpora and check them against their hashes."""
    corpora = {name: tempre.load_plugin("corpus", name) for name in names}
    for name, corpus in corpora.items():
        folder = corpus.fetch(to)
        click.echo(f"{name} is in {folder}" if folder else f"{name} needs no download")
