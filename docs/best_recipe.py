"""An ensemble of a fine-tuned encoder and a frozen one, beside each of the two.

python docs/best_recipe.py matres|tbdense [--seed N] [--out FOLDER]

Runs that the folder has already are used again.
"""

import logging
from pathlib import Path

import click

import tempre

TUNED = {"data.exclude": "tbdense", "train.epochs": 3, "train.batch_size": 2}
FROZEN = {
    "scorer.encoder": "FacebookAI/roberta-large",
    "scorer.precision": "auto",
    "scorer.heads": 3,
    "scorer.rules": 0,
    "train.epochs": 24,
    "train.ssvm_epochs": 0,
}
ALSO = {"matres": {}, "tbdense": {"train.also": "matres,narrativetime,omnitemp"}}


def trained(folder: Path, scorer: str, data: str, seed: int, settings: dict[str, object]) -> Path:
    if not folder.exists():
        settings = {**settings, "train.detect_events": False}
        tempre.train(scorer, data=data, seed=seed, settings=settings, out=folder)
    return folder


@click.command(help=__doc__)
@click.argument("data", type=click.Choice(list(ALSO)))
@click.option("--seed", default=0)
@click.option("--out", default="runs/best", type=click.Path(path_type=Path))
def main(data: str, seed: int, out: Path) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("tempre").setLevel(logging.INFO)
    # This run is most of the cost, so all seeds share it.
    tuned = trained(out / "tuned-matres-0", "transformer", "matres", 0, TUNED)
    if data != "matres":
        start = {"train.start_from": str(tuned)}
        tuned = trained(out / f"tuned-{data}-{seed}", "transformer", data, seed, start)
    frozen = trained(out / f"frozen-{data}-{seed}", "document", data, seed, FROZEN | ALSO[data])
    members = {"scorer.members": f"{tuned},{frozen}"}
    both = trained(out / f"ensemble-{data}-{seed}", "ensemble", data, seed, members)
    for run in map(tempre.load_run, (tuned, frozen, both)):
        figures = run.metrics["test"]["global"]
        click.echo(f"{run.path}: F1 {figures['f1']:.1f} ({figures['convention']})")


if __name__ == "__main__":
    main()
