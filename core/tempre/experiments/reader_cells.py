"""Measuring the cells of a study that have a reader."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tempre.errors import TempreError
from tempre.experiments.reading_steps import Step, Steps
from tempre.plugins.registry import record_of
from tempre.runs.measuring import plain_text, with_readings
from tempre.runs.reader_training import ReaderPlan
from tempre.scoring.reader import Reader, checked_readings
from tempre.scoring.reading_measures import ALL, MEASURES, reading_counts, reading_measures
from tempre.scoring.tagger import tagged
from tempre.text.documents import Document
from tempre.text.readings import Reading


def check_readings(plan: ReaderPlan) -> None:
    if not with_readings(plan.dataset, "test"):
        raise TempreError(
            f"A reader is measured on readings, and {plan.dataset.name} has none in a test split. "
            "Give --data readings, or a file of your own."
        )


@dataclass(frozen=True)
class ReadSplits:
    """A reader's readings of dev and test, which all cells with that reader share."""

    reader: Reader
    first_plan: ReaderPlan

    @cached_property
    def _splits(self) -> dict[str, list[tuple[Document, Reading]]]:
        plan, splits = self.first_plan, {}
        for split in ("dev", "test"):
            if texts := [*map(plain_text, with_readings(plan.dataset, split))]:
                readings = checked_readings(self.reader, [tagged(t, plan.tagger) for t in texts])
                splits[split] = list(zip(texts, readings, strict=True))
        return splits

    def measured(self, plan: ReaderPlan, up_to: Step) -> dict[str, Any]:
        """The cell's result. `documents` has both counts of each of the `MEASURES`, on test."""
        pipeline, gold = plan.pipeline(self.reader), plan.dataset.readings
        counts = {
            split: [
                reading_counts(gold[text.id], text.date, Steps(pipeline, text, reading).rows(up_to))
                for text, reading in read
            ]
            for split, read in self._splits.items()
        }
        figures: dict[str, Any] = {
            "reader": record_of("reader", plan.reader).name,
            "decoder": record_of("decoder", plan.inference.decoder).name,
            "up_to": up_to,
            "pairs": sum(counted["pairs"] for counted in counts["test"]),
        }
        for split in reversed(counts):
            totals = reading_measures(((None, counted) for counted in counts[split]), digits=6)[ALL]
            prefix = "" if split == "test" else f"{split}_"
            figures |= {prefix + n: totals[n] for n in MEASURES if totals[n] is not None}
        return {
            "figures": figures,
            "notices": [plan.dataset.notice] if plan.dataset.notice else [],
            "documents": [
                [counted[side] for sides in MEASURES.values() for side in sides]
                for counted in counts["test"]
            ],
        }
