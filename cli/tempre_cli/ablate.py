"""tempre ablate"""

import os
from pathlib import Path
from typing import Any

import click

import tempre
from tempre_cli import options
from tempre_cli.printing import capped, print_table

# Each job holds an encoder in memory.
MOST_DEFAULT_JOBS = 4


def _study_names(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    files = (str(path) for path in Path().glob("*.toml"))
    return [name for name in (*tempre.plugin_names("study"), *files) if name.startswith(typed)]


@click.command()
@click.argument("studies", metavar="[STUDY]...", nargs=-1, shell_complete=_study_names)
@click.option(
    "--data",
    metavar="NAME|PATH",
    multiple=True,
    shell_complete=options.plugin_names("corpus"),
    help="Replace the studies' corpora. Repeatable, or with commas. sample is a quick trial.",
)
@click.option("--seeds", type=int, help="How many seeds, from 0 on.  [default: the study's, or 3]")
@options.settings
@options.device
@click.option(
    "--jobs",
    type=int,
    default=lambda: min(os.cpu_count() or 1, MOST_DEFAULT_JOBS),
    help="Cells to run at once.  [default: the cores, up to 4]",
)
@click.option("--cluster", metavar="ADDRESS", help="Run the cells on this Dask scheduler.")
@click.option("--dry-run", is_flag=True, help="Check the studies and print the plan.")
@click.option(
    "--out", metavar="DIR", default="ablation", show_default=True, help="Reused if there."
)
def ablate(studies: tuple[str, ...], data: tuple[str, ...], out: str, **choices: Any) -> None:
    """Run studies and write their tables and report.

    A STUDY is a TOML file or a name: main, constraints, features, embeddings, decoders, structure,
    reading or timebank. Without one, the first five run: the tables of Han et al. (2019). Run it
    again to resume.
    """
    corpora = [
        name.strip()
        for given in data
        for name in ([given] if Path(given).exists() else given.split(","))
    ]
    ablation = tempre.ablate(studies, data=corpora, out=out, **options.given(**choices))
    for table in ablation.tables:
        print_table(table.title, table.header, table.rows)
    if not choices["dry_run"]:
        click.echo(f"Wrote {Path(out, 'report.html')}, with results.csv, tables.md and tables.tex")
    if ablation.failed:
        lines = capped(
            ["{study}, {cell}, {data}, seed {seed}: {error}".format(**r) for r in ablation.failed]
        )
        raise click.ClickException(
            "These cells failed. Run the command again to retry only them.\n" + "\n".join(lines)
        )
