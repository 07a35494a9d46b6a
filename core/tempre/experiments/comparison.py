"""McNemar's test between two sets of predictions."""

from typing import Any

from scipy.stats import binomtest

from tempre.errors import TempreError
from tempre.files import PathLike
from tempre.runs.run import Run, load_run
from tempre.temporal.schemes import CAUSAL_INVERSES

Predictions = dict[tuple[str, str, str], dict[str, Any]]


def opened(run: Run | PathLike) -> Run:
    return run if isinstance(run, Run) else load_run(run)


def aligned_predictions(runs: list[Run]) -> list[Predictions]:
    """Each run's temporal test pairs by (document, source, target). They must be the same pairs."""
    found = [
        {
            (row["doc"], row["source"], row["target"]): row
            for row in run.predictions
            if row["gold"] not in CAUSAL_INVERSES
        }
        for run in runs
    ]
    golds = [{key: row["gold"] for key, row in rows.items()} for rows in found]
    for run, gold in zip(runs, golds, strict=True):
        if not gold:
            raise TempreError(f"{run.path or 'A run'} has no test predictions. Give another.")
        if gold != golds[0]:
            raise TempreError(
                f"{runs[0].path} and {run.path} were tested on different pairs or labels "
                f"({len(golds[0])} and {len(gold)} pairs). Give runs on the same data."
            )
    return found


def compare(first: Run | PathLike, second: Run | PathLike | None = None) -> dict[str, Any]:
    """The exact McNemar test between two runs' final labels, or one run's local and global ones.

    It counts the temporal test pairs that only one side labels rightly, vague ones included.
    """
    runs = [opened(first), opened(first if second is None else second)]
    stages = ("local" if second is None else "global", "global")
    rights = [
        {key for key, row in rows.items() if row[stage] == row["gold"]}
        for rows, stage in zip(aligned_predictions(runs), stages, strict=True)
    ]
    only_first, only_second = len(rights[0] - rights[1]), len(rights[1] - rights[0])
    differing = only_first + only_second
    first_metrics, second_metrics = (
        run.metrics["test"][stage] for run, stage in zip(runs, stages, strict=True)
    )
    return {
        "pairs": first_metrics["pairs"],
        "convention": first_metrics["convention"],
        "first": {"f1": first_metrics["f1"], "only_right": only_first},
        "second": {"f1": second_metrics["f1"], "only_right": only_second},
        "p_value": float(binomtest(only_first, differing).pvalue) if differing else 1.0,
    }
