"""A study's results as tables of text, with published figures in columns of their own."""

import logging
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from tempre.arrays import Floats
from tempre.data.corpus import SPLITS, Dataset
from tempre.experiments.differences import paired_difference
from tempre.experiments.execution import FIGURES
from tempre.experiments.study import Cell, CellSpec, Study
from tempre.scoring.reading_measures import MEASURES

log = logging.getLogger(__name__)

# By study, cell, corpus and seed: for each test document, both counts of each measure in turn.
Counts: TypeAlias = Mapping[tuple[str, str, str, int], list[list[int]] | None]

TRAINING_COLUMNS = (
    "local_f1",
    "global_f1",
    "global_order",
    "reading_order",
    "local_violations",
    "global_violations",
)
# The measures that `Counts` has, for a cell with a scorer and for one with a reader.
COUNTED = ("global_f1", "global_order"), tuple(MEASURES)
CROSSVAL_COLUMNS = ("accuracy", "majority")
AWARENESS_ROWS = {
    "awareness": "awareness, events, vague-as-none",
    "awareness_vague_as_label": "awareness, events, vague-as-label",
    "awareness_with_times": "awareness, with times, vague-as-none",
    "awareness_with_times_vague_as_label": "awareness, with times, vague-as-label",
}
# By a part of the column's name.
MEANINGS = {
    "local": "Each pair gets stage one's favourite label.",
    "decoded": "Stage one's scores are decoded under the constraints.",
    "global": "The final model's scores are decoded under the constraints.",
    "order": "Order is the share of gold BEFORE and AFTER pairs that are listed in that order.",
    "reading": "Here the list is the text itself.",
    "of_found": "Only pairs of which both events have a row count.",
    "event_recall": "The share of happenings that have a row.",
    "event_precision": "The share of rows that are a happening, each counted once.",
    "date_precision": "The share of shown dates that are right.",
    "date_recall": "The share of stated dates that are shown rightly.",
    "false_ranges": "The share of rows with a bound that miss the true day. Lower is better.",
    "both_ways": "Each test pair also counts reversed.",
    "violations": "The number of broken constraints.",
    "mcnemar_p": "For each seed, the p-value of the difference between local and global.",
    "decode_ms": "Milliseconds to decode the test split.",
    "stage_two_epoch": "The epoch of structured training that dev chose; 0 is stage one's model.",
    "vector_width": "The dimension of the word vectors.",
    "accuracy": "The share of pairs labelled rightly under cross-validation.",
    "majority": "The accuracy of always giving the commonest label.",
}


@dataclass(frozen=True)
class TextTable:
    title: str
    header: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Seeds:
    """One cell on one corpus: the rows of its seeds that finished."""

    spec: CellSpec
    data: str
    rows: list[dict[str, Any]]

    def values(self, column: str) -> list[Any]:
        return [row[column] for row in self.rows if column in row]

    def published(self, key: str) -> Any:
        return self.spec.published.get(self.data, {}).get(key)

    def counted(self) -> Sequence[str]:
        return COUNTED[bool(self.values("reader"))]

    def summary(self, column: str) -> str:
        """Mean ± sample standard deviation. P-values are listed, since their mean says nothing."""
        values = self.values(column)
        if not values:
            return "" if self.rows else "failed"
        if column.endswith("_p"):
            return ", ".join("<0.001" if value < 0.001 else f"{value:.3f}" for value in values)
        if len(set(values)) == 1 and not isinstance(values[0], float):
            return str(values[0])
        if isinstance(values[0], str):
            return ", ".join(values)
        spread = f" ± {statistics.stdev(values):.1f}" if len(values) > 1 else ""
        return f"{statistics.mean(values):.1f}{spread}"


@dataclass(frozen=True)
class Section:
    study: Study
    results: list[Seeds]
    columns: list[str]
    tables: list[TextTable]


def heading(column: str) -> str:
    return column.replace("_", " ").replace("f1", "F1").replace("mcnemar", "McNemar")


def explained(columns: Sequence[str]) -> dict[str, str]:
    """What each of these columns means, by its heading."""
    parts = {heading(c): [text for key, text in MEANINGS.items() if key in c] for c in columns}
    return {name: " ".join(texts) for name, texts in parts.items() if texts}


def plan(cells: Sequence[Cell]) -> TextTable:
    groups: dict[tuple[str, str], list[Cell]] = {}
    for cell in cells:
        groups.setdefault((cell.study, cell.name), []).append(cell)
    rows = [
        [
            *key,
            ", ".join(dict.fromkeys(cell.data for cell in own)),
            str(len({cell.seed for cell in own})),
            " ".join(
                f"{name}={value}" for name, value in {**own[0].shared, **own[0].config}.items()
            ),
        ]
        for key, own in groups.items()
    ]
    return TextTable(
        f"Plan: {len(cells)} results", ["study", "cell", "data", "seeds", "keys"], rows
    )


def section(
    study: Study, rows: Sequence[dict[str, Any]], datasets: Mapping[str, Dataset], counts: Counts
) -> Section:
    specs = {spec.name: spec for spec in study.cell}
    groups: dict[tuple[str, str], Seeds] = {}
    for row in rows:
        if row["study"] == study.name:
            key = row["data"], row["cell"]
            seeds = groups.setdefault(key, Seeds(specs[row["cell"]], row["data"], []))
            if row["status"] == "done":
                seeds.rows.append(row)
    results = list(groups.values())
    known = {column for seeds in results for row in seeds.rows for column in row}
    if known and (absent := [c for c in (*study.columns, *study.plot) if c not in known]):
        log.warning("Study %s: results.csv has no column %s.", study.name, ", ".join(absent))
    usual = (*TRAINING_COLUMNS, *CROSSVAL_COLUMNS, *MEASURES)
    columns = study.columns or [column for column in usual if column in known]
    found = [_overview(study, results, columns)]
    if any(spec.against for spec in study.cell):
        found.append(_differences(study, results, counts))
    if study.by_label:
        found += [_by_label(seeds, datasets[seeds.data]) for seeds in results if seeds.rows]
    if study.published_sizes:
        found.append(_sizes(study, {seeds.data: datasets[seeds.data] for seeds in results}))
    return Section(study, results, columns, found)


def _text(published: float | None) -> str:
    return "" if published is None else f"{published:.1f}"


def _without_empty_columns(title: str, header: list[str], rows: list[list[str]]) -> TextTable:
    used = [index for index in range(len(header)) if any(row[index] for row in rows)]
    return TextTable(title, [header[i] for i in used], [[row[i] for i in used] for row in rows])


def _overview(study: Study, results: Sequence[Seeds], columns: Sequence[str]) -> TextTable:
    header = ["data", "cell", "seeds", "pairs", *map(heading, columns)]
    header += [*(f"published {heading(column)}" for column in columns), "published baseline"]
    rows = [
        [
            seeds.data,
            seeds.spec.name,
            str(len(seeds.rows)),
            *(seeds.summary(column) for column in ("pairs", *columns)),
            *(_text(seeds.published(column)) for column in columns),
            _text(study.published_baseline.get(seeds.data)),
        ]
        for seeds in results
    ]
    conventions = {seeds.data: seeds.summary("convention") for seeds in results if seeds.rows}
    named = "; ".join(f"{data}: {name}" for data, name in conventions.items() if name)
    title = (study.title or study.name) + (f" ({named})" if named else "")
    return _without_empty_columns(title, header, rows)


def paired_counts(
    counts: Counts, study: str, data: str, cells: Sequence[str], seeds: Sequence[int]
) -> Floats | None:
    """(cells, seeds, documents, counts), for the seeds at which the cells can be paired.

    Cells with other data options may have other documents, and a reader has other measures.
    """
    by_seed = ([counts.get((study, cell, data, seed)) or [] for cell in cells] for seed in seeds)
    alike = [found for found in by_seed if all(found) and len({*map(np.shape, found)}) == 1]
    return np.array(alike, dtype=float).swapaxes(0, 1) if alike else None


def _differences(study: Study, results: Sequence[Seeds], counts: Counts) -> TextTable:
    rows = []
    measures = list(dict.fromkeys(name for seeds in results for name in seeds.counted()))
    for seeds in results:
        names = seeds.spec.name, seeds.spec.against or ""
        both = paired_counts(counts, study.name, seeds.data, names, seeds.values("seed"))
        if both is not None:
            shown = dict.fromkeys(measures, "")
            for number, measure in enumerate(seeds.counted()):
                mean, half = paired_difference(*both[..., 2 * number : 2 * number + 2])
                interval = "" if np.isnan(half) else f" [{mean - half:+.1f}, {mean + half:+.1f}]"
                shown[measure] = f"{mean:+.1f}{interval}"
            rows.append([seeds.data, *names, *map(str, both.shape[1:3]), *shown.values()])
    header = ["data", "cell", "against", "seeds", "documents", *map(heading, measures)]
    return TextTable(
        "Paired differences, with 95% intervals over seeds and documents", header, rows
    )


def _by_label(seeds: Seeds, dataset: Dataset) -> TextTable:
    stages = ("local", "global")

    def rows() -> Iterator[list[str]]:
        parts = {**{label: label for label in dataset.scheme.labels()}, "micro": "micro-average"}
        for part, name in {**parts, **AWARENESS_ROWS}.items():
            infix = "" if part == "micro" else f"{part}_"
            measured = [seeds.summary(f"{s}_{infix}{figure}") for s in stages for figure in FIGURES]
            given = seeds.published(part)
            published = [_text(value) for value in given] if isinstance(given, list) else []
            if any(measured):
                yield [name, *measured, " / ".join(published[:3]), " / ".join(published[3:])]

    header = ["label", *(f"{stage} {figure}" for stage in stages for figure in ("P", "R", "F1"))]
    header += [f"published {stage} P / R / F1" for stage in stages]
    title = f"{seeds.data} by label: {seeds.spec.name} ({seeds.summary('convention')})"
    return _without_empty_columns(title, header, list(rows()))


def _sizes(study: Study, datasets: Mapping[str, Dataset]) -> TextTable:
    rows = []
    for name, dataset in datasets.items():
        stats = dataset.stats()
        for split in filter(stats.__contains__, SPLITS):
            counts = [stats[split][key] for key in ("documents", "pairs", "causal_pairs")]
            published = study.published_sizes.get(name, {}).get(split, ("", ""))
            rows.append([name, split, *map(str, (*counts, *published))])
    header = ["data", "split", "documents", "temporal pairs", "causal pairs"]
    return _without_empty_columns("Data", [*header, "published documents", "published pairs"], rows)
