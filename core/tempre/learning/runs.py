"""A trained model with its record: saving, loading, evaluating and calling it."""

import json
import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tempre.cache import cache_folder
from tempre.checksums import checksums
from tempre.data import overlap
from tempre.data.corpus import Dataset
from tempre.data.documents import Document
from tempre.data.documents import both_ways as in_both_directions
from tempre.data.file_corpus import FileCorpus
from tempre.data.loading import Data, DataOptions, load_data, reload_data
from tempre.errors import TempreError, some_of
from tempre.files import PathLike, files_replaced, write_json
from tempre.learning import run_format
from tempre.learning.calibration import Calibration
from tempre.learning.evaluation import Evaluation
from tempre.learning.run_format import DETECTOR, FORMAT, LOCAL_SCORER, SCORER, Manifest
from tempre.learning.scorer import Context, Scorer, without_cache
from tempre.plugins import registry
from tempre.plugins.settings import Settings, check_sections, constraint_choices, section
from tempre.structured.decoder import Decoder
from tempre.temporal.inference import Constraints, Inference
from tempre.temporal.schemes import Scheme

if TYPE_CHECKING:
    from tempre.learning.detection import Detector
    from tempre.prediction.result import Prediction

log = logging.getLogger(__name__)


class Run:
    """What `train` returns and `load_run` reads. Weights are loaded when they are first needed."""

    def __init__(
        self,
        manifest: Manifest,
        metrics: dict[str, Any],
        path: Path | None = None,
        device: str = "auto",
    ) -> None:
        self._manifest, self._device = manifest, device
        self._components: dict[str, Any] = {}
        self._trained_with: Inference | None = None
        self._dataset: Dataset | None = None
        self._scorer_changes: Settings = {}
        self.metrics = metrics
        """As in metrics.json: figures by split, then by `local`, `decoded` and `global`."""
        self.path = path
        """The run's folder, once it has one."""

    @property
    def scheme(self) -> Scheme:
        """The labels that the run predicts."""
        return self._manifest.scheme

    @property
    def record(self) -> dict[str, Any]:
        """As in run.json: plugins, options, versions and the history of training."""
        return self._manifest.model_dump(mode="json")

    @property
    def scorer(self) -> Scorer:
        """The final model."""
        scorer: Scorer = self._component(SCORER)
        return scorer

    @cached_property
    def predictions(self) -> list[dict[str, Any]]:
        """As in predictions.jsonl: a row for each test pair."""
        return run_format.read_predictions(self.path or Path(), self.metrics)

    def _component(self, name: str) -> Any:
        folder = self._manifest.components.get(name)
        if folder and self.path and folder not in self._components:
            run_format.verify_component(self.path, self._manifest, name)
            if name == DETECTOR:
                from tempre.learning.detection import Detector

                self._components[folder] = Detector.load(self.path / folder)
            else:
                self._components[folder] = self._load_scorer(self.path / folder, cache_folder())
        return self._components.get(folder or "")

    def _load_scorer(self, folder: Path, cache: Path | None) -> Scorer:
        record = self._manifest.scorer
        options = {**record.options, **self._scorer_changes}
        scorer: Scorer = registry.restore("scorer", record.model_copy(update={"options": options}))
        seed, device = self._manifest.seed, self._device
        scorer.load(folder, Context(scheme=self.scheme, seed=seed, device=device, cache=cache))
        return scorer

    @cached_property
    def _private_scorer(self) -> Scorer:
        """The final model without a cache, since a user's text is seen once and may be private."""
        folder = self._manifest.components[SCORER]
        if self.path and folder not in self._components:
            run_format.verify_component(self.path, self._manifest, SCORER)
            return self._load_scorer(self.path / folder, None)
        return without_cache(self.scorer)

    def _detector(self) -> "Detector | None":
        detector: Detector | None = self._component(DETECTOR)
        return detector

    def _calibration(self) -> Calibration:
        return Calibration(**self._manifest.calibration)

    def _inference(
        self,
        decoder: str | Decoder | None,
        constraints: Constraints | None,
        settings: Settings,
        other_sections: Sequence[str] = (),
    ) -> Inference:
        """The run's own decoder and sets, with their options, wherever no other is named."""
        manifest, live = self._manifest, self._trained_with
        if decoder is None:
            decoder = live.decoder if live else registry.restore("decoder", manifest.decoder)
        own = {record.name: index for index, record in enumerate(manifest.constraints)}
        choices = list(own) if constraints is None else constraint_choices(constraints)
        for place, choice in enumerate(choices):
            if (index := own.get(choice)) is not None:
                record = manifest.constraints[index]
                choices[place] = (
                    live.sets[index] if live else registry.restore("constraints", record)
                )
        return Inference.build(decoder, choices, settings, other_sections)

    def _data(self, data: Data | None, settings: Settings, split: str = "test") -> Dataset:
        files, others = FileCorpus.at(data, section(settings, "data"), DataOptions.model_fields)
        if files:
            source = self._manifest.data
            if source and source.name == str(files.path.resolve()):
                # The run's own files keep their seeded splits.
                return load_data(files.path, **{**source.options, **section(settings, "data")})
            return load_data(files.dataset(split, self.scheme), **others)
        own = self._dataset or reload_data(self._manifest.data) if data is None else data
        dataset = load_data(own, **section(settings, "data"))
        if data is None and not section(settings, "data"):
            self._dataset = dataset
            if dataset.digest != self._manifest.data_digest:
                log.warning("%s has changed since the run was trained.", dataset.name)
        return dataset

    def evaluate(
        self,
        data: Data | None = None,
        *,
        decoder: str | Decoder | None = None,
        constraints: Constraints | None = None,
        settings: Settings | None = None,
        split: str = "test",
        both_ways: bool = False,
        allow_overlap: bool = False,
    ) -> dict[str, dict[str, Any]]:
        """Figures for `local`, `decoded` and `global`, by default as the run was trained.

        `both_ways` also counts each pair reversed. Documents that the run was trained or tuned on
        are refused, unless `allow_overlap` is set.
        """
        inference = self._inference(decoder, constraints, settings or {}, ["data"])
        dataset = self._data(data, settings or {}, split)
        documents = self._answerable(dataset, split)
        if not allow_overlap:
            refuse_overlap(documents, self._manifest.seen, "--allow-overlap")
        if both_ways:
            documents = [in_both_directions(document, self.scheme) for document in documents]
        inference.review([document.pairs for document in documents], self.scheme)
        if dataset.notice:
            log.warning("%s", dataset.notice)
        local = self._component(LOCAL_SCORER)
        evaluation = Evaluation(local, self.scorer, inference, documents, self.scheme)
        for notice in evaluation.notices(split, dataset):
            log.warning("%s", notice)
        return evaluation.metrics(dataset, self._calibration())

    def _answerable(self, dataset: Dataset, split: str) -> Sequence[Document]:
        theirs, own = dataset.scheme, self.scheme
        documents = dataset.split(split)
        used = {pair.label for document in documents for pair in document.pairs_of()}
        meanings = dict(zip(own.labels(), own.entailments().tolist(), strict=True))
        foreign = [
            label
            for label, meaning in zip(theirs.labels(), theirs.entailments().tolist(), strict=True)
            if label in used and meanings.get(label) != meaning
        ]
        if foreign:
            raise TempreError(
                f"{dataset.name} has the scheme {theirs.name} and the run has {own.name}, in which "
                f"{', '.join(foreign)} are absent or mean something else. Choose data with the "
                "run's labels, or train on this data with --set train.start_from=RUN."
            )
        if theirs.name != own.name:
            log.warning(
                "%s has the scheme %s, and is scored by a run of the scheme %s, which may give "
                "labels that the data never has.",
                *(dataset.name, theirs.name, own.name),
            )
        kinds = self._manifest.kinds
        if skipped := sum(pair.kind not in kinds for d in documents for pair in d.pairs):
            log.warning("Leaving out %d pairs of a kind that the run never learnt.", skipped)
        return [d.with_pairs(pair for pair in d.pairs if pair.kind in kinds) for d in documents]

    def __call__(
        self,
        text: str | Document,
        events: Sequence[tuple[int, int]] | None = None,
        *,
        decoder: str | Decoder | None = None,
        constraints: Constraints | None = None,
        settings: Settings | None = None,
        window: int | None = None,
    ) -> "Prediction":
        """The events of a text and their relations, by default fitting one real timeline.

        Events are detected, unless they are marked in the text or given as (start, end) offsets.
        `window` is the greatest distance of a pair in sentences: the training data's, by default.
        """
        from tempre.prediction.predictor import Predictor

        return Predictor(self, decoder, constraints, settings or {}, window).one(text, events)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the run's folder, whole or not at all."""
        path = Path(path)
        old = run_format.replaceable_files(path, overwrite)
        with files_replaced(path, old, run_format.MANIFEST) as draft:
            draft.mkdir()
            for name, folder in self._manifest.components.items():
                if not (draft / folder).exists():
                    (draft / folder).mkdir()
                    self._component(name).save(draft / folder)
            manifest = self._manifest.model_copy(update={"files": checksums(draft)})
            rows = "".join(json.dumps(row) + "\n" for row in self.predictions)
            (draft / run_format.PREDICTIONS).write_text(rows, encoding="utf-8")
            write_json(draft / run_format.METRICS, {"format": FORMAT, **self.metrics})
            write_json(draft / run_format.MANIFEST, manifest.model_dump(mode="json"))
        self.path, self._manifest = path, manifest


def load_run(path: PathLike, *, device: str = "auto", settings: Settings | None = None) -> Run:
    """A saved run. `settings` may change `scorer.` options, such as the path of a moved encoder."""
    folder = Path(path)
    manifest = run_format.read_manifest(folder)
    run = Run(manifest, run_format.read_metrics(folder), folder, device)
    check_sections(settings or {}, ["scorer"])
    run._scorer_changes = section(settings or {}, "scorer")
    return run


def refuse_overlap(
    documents: Sequence[Document], seen: Sequence[tuple[str, Sequence[int]]], switch: str
) -> None:
    if repeated := overlap.overlapping(documents, seen):
        raise TempreError(
            f"The run was trained or tuned on {len(repeated)} of these {len(documents)} documents, "
            f"or on near-duplicates ({some_of(repeated)}), so scores would flatter it. "
            f"Choose other data, or pass {switch}."
        )
