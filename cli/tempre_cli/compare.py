"""tempre compare"""

import click

import tempre
from tempre_cli import options
from tempre_cli.printing import print_json, print_table


@click.command()
@click.argument("first", metavar="RUN")
@click.argument("second", metavar="[RUN]", required=False)
@options.as_json
def compare(first: str, second: str | None, as_json: bool) -> None:
    """McNemar's test on two runs, or on one run's local and global labels."""
    found = tempre.compare(first, second)
    if as_json:
        print_json(found)
        return
    names = {"first": first if second else "local", "second": second or "global"}
    print_table(
        f"test: {found['pairs']} pairs, {found['convention']}",
        ["model", "F1", "pairs that it alone gets right"],
        ([name, found[side]["f1"], found[side]["only_right"]] for side, name in names.items()),
    )
    click.echo(f"McNemar's exact test: p = {found['p_value']:.3g}")
