"""tempre data"""

from pathlib import Path
from typing import Any

import click

import tempre
from tempre_cli import options
from tempre_cli.printing import print_json, print_table

corpus_names = options.plugin_names("corpus")


@click.group()
def data() -> None:
    """Count, fetch, check and convert corpora."""


def data_options(settings: dict[str, str]) -> dict[str, Any]:
    from tempre.plugins.settings import check_sections, section

    check_sections(settings, ["data"])
    return section(settings, "data")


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
    columns = [{**counts, **counts.pop("labels")} for counts in splits.values()]
    rows = ([key.replace("causal_", "causal "), *(c[key] for c in columns)] for key in columns[0])
    print_table(f"{dataset.name}, in the scheme {dataset.scheme.name}", ["", *splits], rows)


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
