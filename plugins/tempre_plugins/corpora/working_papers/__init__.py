"""Passages like the papers in a user's folder, which a model wrote and labelled."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import tempre
from tempre_plugins.corpora.readings import ReadingsCorpus


class WorkingPapers(ReadingsCorpus):
    """Working papers: 360 model-written letters, notes, lists and mails. Not a benchmark."""

    notice = "working-papers is model-written and model-labelled, so its scores are no benchmark."

    def load(self) -> Mapping[str, Sequence[tempre.Document]]:
        folder = Path(__file__).parent
        splits = ("train", "dev")
        return self._documents({s: tempre.read_readings(folder / f"{s}.jsonl") for s in splits})
