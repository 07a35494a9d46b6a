"""OmniTemp (Eirew et al., 2025)."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import Field

import tempre
from tempre_plugins.corpora.files import PublicCorpus, files_in
from tempre_plugins.corpora.tokenised import joined

LABELS = {"before": "BEFORE", "after": "AFTER", "equal": "SIMULTANEOUS", "uncertain": "VAGUE"}


class OmniTemp(PublicCorpus):
    """OmniTemp: the start points of every pair of main events in 30 news summaries."""

    class Options(PublicCorpus.Options):
        dev: float = Field(0, ge=0, lt=1)
        """The share of the training documents to set aside as dev, which the corpus lacks."""

    options: Options
    scheme = tempre.START_POINTS
    marks_all_events = False
    terms = (
        "OmniTemp is by Eirew et al. (2025). It has no licence, and is published for academic use."
    )

    def files(self) -> Sequence[str]:
        return files_in("omnitemp")

    def load(self) -> Mapping[str, Sequence[tempre.Document]]:
        folder = self.folder()
        train, test = (
            [_read(folder / name) for name in files_in(f"omnitemp/{split}")]
            for split in ("train", "test")
        )
        return {**tempre.split_documents(train, dev=self.options.dev, test=0), "test": test}


def _read(path: Path) -> tempre.Document:
    """Only the `main` mentions are events here: the others are unlabelled, and many are none."""
    content = json.loads(path.read_text(encoding="utf-8-sig"))
    text, spans = joined(content["tokens"])
    events = [
        tempre.Mention(str(each["m_id"]), spans[min(words)][0], spans[max(words)][1])
        for each in content["allMentions"]
        if each["axisType"] == "main" and (words := each["tokens_ids"])
    ]
    pairs = [
        tempre.Pair(str(pair["_firstId"]), str(pair["_secondId"]), LABELS[pair["_relation"]])
        for pair in content["allPairs"]
    ]
    return tempre.Document(path.stem, text, tuple(events), tuple(pairs))
