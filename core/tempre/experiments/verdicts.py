"""Which cell of a study wins, and whether its lead is more than noise."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence

from scipy import stats

from tempre.experiments.differences import paired_difference
from tempre.experiments.tables import Counts, Section, Seeds, heading, paired_counts


def verdicts(section: Section, counts: Counts) -> Iterator[str]:
    """A sentence or two for each corpus. Only cells that were tested alike are compared."""
    scores = [
        column
        for column in section.columns
        if column.endswith(("f1", "accuracy", "global_order")) or column == "order"
    ]
    columns = sorted(scores, key=lambda column: column not in ("global_f1", "accuracy"))
    alike = defaultdict(list)
    for seeds in section.results:
        if column := next(filter(seeds.values, columns), None):
            tested = seeds.summary("pairs"), seeds.summary("convention")
            alike[seeds.data, column, *tested].append(seeds)
    for (data, column, pairs, _), cells in alike.items():
        if len(cells) > 1:
            several = sum(key[0] == data for key in alike) > 1
            where = f"On {data}" + f", of the cells with {pairs} pairs" * bool(several and pairs)
            yield f"{where}, {_verdict(section.study.name, cells, column, counts)}"


def _verdict(study: str, cells: Sequence[Seeds], column: str, counts: Counts) -> str:
    means = {seeds.spec.name: statistics.mean(seeds.values(column)) for seeds in cells}
    ranked = sorted(cells, key=lambda seeds: -means[seeds.spec.name])
    best = means[ranked[0].spec.name]
    winners = [f"“{name}”" for name, mean in means.items() if math.isclose(mean, best)]
    score = f"{heading(column)} of {best:.1f}"
    if len(winners) == len(cells):
        return f"all cells tie, with the same {score}."
    second = ranked[len(winners)]
    lead = best - means[second.spec.name]
    who = f"{winners[0]} wins" if len(winners) == 1 else f"{' and '.join(winners)} tie for the win"
    points = f"{lead:.1f}" if lead >= 0.05 else "under 0.1"
    noise = _noise(study, ranked[0], second, column, counts)
    return f"{who}, with the best {score}: {points} points above “{second.spec.name}”. {noise}"


def _noise(study: str, first: Seeds, second: Seeds, column: str, counts: Counts) -> str:
    by_seed = [{row["seed"]: row[column] for row in seeds.rows} for seeds in (first, second)]
    shared = sorted(by_seed[0].keys() & by_seed[1].keys())
    if len(shared) < 2:
        return "It takes two seeds of each to tell whether that lead is beyond noise."
    both = paired_counts(counts, study, first.data, [first.spec.name, second.spec.name], shared)
    if column in ("global_f1", "order") and both is not None and min(both.shape[1:3]) > 1:
        place = 2 * first.counted().index(column)
        mean, half = paired_difference(*both[..., place : place + 2])
        over = "seeds and documents"
    else:
        leads = [by_seed[0][seed] - by_seed[1][seed] for seed in shared]
        if math.isclose(min(leads), max(leads)):
            return "Each seed gives that same lead, so the seeds say nothing of its noise."
        mean, half = statistics.mean(leads), stats.t.ppf(0.975, len(leads) - 1) * stats.sem(leads)
        over = "seeds alone"
    side = "beyond" if mean - half > 0 else "within"
    interval = f"{mean - half:+.1f} to {mean + half:+.1f}"
    return f"That lead is {side} noise: its 95% interval over {over} is {interval}."
