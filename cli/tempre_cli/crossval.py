"""tempre crossval"""

from typing import Any

import click

import tempre
from tempre_cli import options
from tempre_cli.printing import print_json, print_table


@click.command()
@options.scorer
@options.data
@click.option("--folds", type=int, help="How many.  [default: 10]")
@click.option(
    "--by",
    type=click.Choice(["pairs", "documents"]),
    help="What is dealt into folds. Only documents tell how new text will fare.  [default: pairs]",
)
@click.option(
    "--collapse/--directed",
    default=None,
    help="Merge each label with its inverse by swapping the pair, or keep pairs in text order.  "
    "[default: collapse by pairs, directed by documents]",
)
@click.option(
    "--with-test/--without-test",
    default=None,
    help="Whether the test split is in the folds. Leave it out to choose options.  [default: with]",
)
@click.option("--seed", type=int, help="Decides all chance.  [default: 0]")
@options.device
@options.settings
@options.as_json
def crossval(scorer: str | None, data: str | None, as_json: bool, **choices: Any) -> None:
    """Cross-validate a scorer on all the splits of a corpus.

    The default is the feature paper's protocol. `--by documents` is the fair one.
    """
    if not scorer or not data:
        raise click.UsageError("Give --scorer and --data, such as --scorer svm --data sample.")
    result = tempre.crossval(scorer, data, **options.given(**choices))
    if as_json:
        print_json(result)
        return
    folds, labels = result["fold_accuracies"], "collapsed" if result["collapse"] else "directed"
    columns = ["accuracy", "majority", "pairs"]
    print_table(
        f"{data}, {len(folds)} folds over {result['by']}, {labels} labels",
        ["", *columns, "worst fold", "best fold"],
        [[scorer, *(result[column] for column in columns), min(folds), max(folds)]],
    )
