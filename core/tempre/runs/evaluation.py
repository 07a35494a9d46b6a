"""Measuring the labels of some documents against gold."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tempre.arrays import Floats, Ints
from tempre.data.corpus import Dataset
from tempre.prediction.pipeline import Pipeline
from tempre.scoring.calibration import Calibration, calibration_error
from tempre.scoring.metrics import label_scores, micro_scores
from tempre.scoring.scorer import Scorer
from tempre.structured.problem import Status
from tempre.temporal.awareness import awareness
from tempre.temporal.inference import Decoded
from tempre.temporal.schemes import VAGUE_AS_LABEL
from tempre.text.documents import CAUSAL, TEMPORAL, Document, Pair

# Stage one's argmax, stage one decoded, and the final model decoded.
STAGES = ("local", "decoded", "global")


class Evaluation:
    """Stage one's and the final model's labels for some documents."""

    def __init__(
        self,
        local: Scorer,
        final: Pipeline,
        documents: Sequence[Document],
    ) -> None:
        self.documents, self.scheme = documents, final.scheme
        self._temporal = np.array([p.kind == TEMPORAL for d in documents for p in d.pairs], bool)
        self.gold = self._indices([p.label for d in documents for p in d.pairs_of()])
        first = replace(final, scorer=local).scored(documents)
        last = first if final.scorer is local else final.scored(documents)
        self.scored = dict(zip(STAGES, (first, first, last), strict=True))
        self.results = {"local": [scored.problem.argmax() for scored in first]}
        started = time.perf_counter()
        self.results["global"] = [scored.problem.decode() for scored in last]
        self.decode_seconds = time.perf_counter() - started
        self.results["decoded"] = (
            self.results["global"] if last is first else [each.problem.decode() for each in first]
        )

    def _indices(self, labels: Sequence[str | None]) -> Ints:
        return np.array([self.scheme.labels().index(str(label)) for label in labels], dtype=int)

    def temporal_scores(self) -> Floats:
        """The final model's (temporal pairs, L)."""
        scores = np.concatenate([scored.pooled_scores() for scored in self.scored["global"]])
        return scores[self._temporal, : len(self.scheme.labels())]

    def metrics(self, dataset: Dataset, calibration: Calibration) -> dict[str, dict[str, Any]]:
        measured = {stage: self._measure(self.results[stage], dataset) for stage in STAGES}
        scores = self.temporal_scores()
        raw = calibration.model_copy(update={"temperature": 1.0})
        measured["global"]["calibration_error"] = {
            "raw": calibration_error(raw.probabilities(scores), self.gold),
            "calibrated": calibration_error(calibration.probabilities(scores), self.gold),
        }
        return measured

    def notices(self, split: str, dataset: Dataset) -> list[str]:
        """What would make a reader misjudge the figures."""
        counting = replace(self.scheme, convention=dataset.scheme.convention)
        constant = {
            label: micro_scores(self.gold, np.full_like(self.gold, index), counting)["f1"]
            for index, label in enumerate(counting.labels())
        }
        majority = max(constant, key=constant.__getitem__)
        if not constant[majority]:
            return [f"The {split} figures say nothing, as no gold label there counts towards F1."]
        predicted = self._temporal_indices(self._answers(self.results["global"]))
        if micro_scores(self.gold, predicted, counting)["f1"] <= constant[majority]:
            return [f"On {split}, the model is no better than the majority label, {majority}."]
        return []

    def _answers(self, results: Sequence[Decoded]) -> list[list[Pair]]:
        return [
            [replace(p, label=label) for p, label in zip(d.pairs, result.labels, strict=False)]
            for d, result in zip(self.documents, results, strict=True)
        ]

    def _temporal_indices(self, answers: Sequence[list[Pair]]) -> Ints:
        return self._indices([p.label for own in answers for p in own if p.kind == TEMPORAL])

    def _measure(self, results: Sequence[Decoded], dataset: Dataset) -> dict[str, Any]:
        answers = self._answers(results)
        predicted = self._temporal_indices(answers)
        counting = replace(self.scheme, convention=dataset.scheme.convention)
        measured: dict[str, Any] = {
            **micro_scores(self.gold, predicted, counting),
            "convention": counting.convention,
            "pairs": len(self.gold),
            "violations": sum(result.violations for result in results),
            "unproven": sum(result.status is not Status.OPTIMAL for result in results),
            **label_scores(self.gold, predicted, self.scheme),
            **self._awareness(answers, dataset),
        }
        causal = [
            pair == answer
            for document, own in zip(self.documents, answers, strict=True)
            for pair, answer in zip(document.pairs, own, strict=True)
            if pair.kind == CAUSAL
        ]
        if causal:
            measured["causal"] = {"accuracy": 100 * sum(causal) / len(causal), "pairs": len(causal)}
        return measured

    def _awareness(self, answers: Sequence[list[Pair]], dataset: Dataset) -> dict[str, Any]:
        both = list(zip(self.documents, answers, strict=True))
        scopes = {"awareness": [(list(d.pairs), own) for d, own in both]}
        times = dataset.system_time_links
        if all(document.id in times for document in self.documents):
            linked = [([*d.pairs, *d.links], [*own, *times[d.id]]) for d, own in both]
            scopes["awareness_with_times"] = linked
        scores = {}
        for scope, links in scopes.items():
            scores[scope] = awareness(links, self.scheme)
            scores[f"{scope}_vague_as_label"] = awareness(
                links, self.scheme, convention=VAGUE_AS_LABEL
            )
        return scores

    def predictions(self) -> Iterator[dict[str, Any]]:
        """A score-file row for each pair: the final model's scores, gold and each stage's label."""
        for index, document in enumerate(self.documents):
            scores = self.scored["global"][index].pooled_scores().tolist()
            for row, pair in enumerate(document.pairs):
                yield {
                    "doc": document.id,
                    "source": pair.source,
                    "target": pair.target,
                    "scores": dict(zip(self.scheme.labels(pair.kind), scores[row], strict=False)),
                    "gold": pair.label,
                    **{stage: self.results[stage][index].labels[row] for stage in STAGES},
                }
