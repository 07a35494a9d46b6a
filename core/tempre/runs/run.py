"""A trained model with its record: saving, loading, evaluating and calling it."""

import copy
import json
import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tempre.arrays import Floats
from tempre.cache import cache_folder
from tempre.checksums import checksums
from tempre.data.corpus import Dataset
from tempre.data.file_corpus import FileCorpus
from tempre.data.loading import Data, DataOptions, load_data, reload_data
from tempre.errors import TempreError
from tempre.files import PathLike, files_replaced, write_json
from tempre.output.prediction import Prediction
from tempre.plugins import registry
from tempre.plugins.settings import (
    Settings,
    check_sections,
    configured,
    constraint_choices,
    section,
)
from tempre.prediction import preparation
from tempre.prediction.blame import predict_each
from tempre.prediction.pipeline import Pipeline
from tempre.prediction.times import chosen_tagger
from tempre.runs import folder as run_folder
from tempre.runs.evaluation import Evaluation
from tempre.runs.fair_data import answerable, refuse_overlap
from tempre.runs.folder import DETECTOR, FORMAT, LOCAL_SCORER, SCORER, Manifest
from tempre.scoring.calibration import Calibration
from tempre.scoring.scorer import Context, Scorer, checked_scores, without_cache
from tempre.scoring.tagger import DEFAULT_TAGGER, TimeTagger, tagged
from tempre.structured.decoder import Decoder
from tempre.temporal.document_problem import DEFAULT_DECODER
from tempre.temporal.inference import TIMELINE_CONSTRAINTS, Constraints, Inference
from tempre.temporal.schemes import Scheme
from tempre.temporal.translation import entailed
from tempre.text.documents import TEMPORAL, Document, Pair, unlabelled
from tempre.text.documents import both_ways as in_both_directions

log = logging.getLogger(__name__)


class Choices(NamedTuple):
    """What a prediction's arguments come to."""

    inference: Inference
    window: int | None
    tagger: TimeTagger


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
        self._by_document: list[list[int]] = []
        self._pair_scorer: Scorer | None = None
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
        return run_folder.read_predictions(self.path or Path(), self.metrics, self.scheme.vague)

    def _component(self, name: str) -> Any:
        folder = self._manifest.components.get(name)
        if folder and self.path and folder not in self._components:
            self._components[folder] = self._loaded(name, self.path, cache_folder())
        return self._components.get(folder or "")

    def _loaded(self, name: str, path: Path, cache: Path | None) -> Any:
        manifest = self._manifest
        run_folder.verify_component(path, manifest, name)
        if name == DETECTOR:
            plugin = registry.restore("detector", manifest.detector)
        else:
            registry.require("scorer", manifest.scorer)
            per_job = registry.plugin_class("scorer", manifest.scorer.name).per_job
            stored = {k: v for k, v in manifest.scorer.options.items() if k not in per_job}
            options = {"options": {**stored, **self._scorer_changes}}
            plugin = registry.restore("scorer", manifest.scorer.model_copy(update=options))
        context = Context(scheme=self.scheme, seed=manifest.seed, device=self._device, cache=cache)
        plugin.load(path / manifest.components[name], context)
        return plugin

    @cached_property
    def _for_prediction(self) -> tuple[Scorer, Any]:
        """The final model and the detector, without a cache: a user's text may be private."""

        def private(name: str) -> Any:
            folder = self._manifest.components.get(name)
            if folder in self._components:
                return without_cache(self._components[folder])
            return self._loaded(name, self.path, None) if folder and self.path else None

        (scorer := private(SCORER)).check()
        return scorer, private(DETECTOR)

    def _calibration(self) -> Calibration:
        return Calibration(**self._manifest.calibration)

    def _pipeline(self, choices: Choices) -> Pipeline:
        (scorer, detector), window = self._for_prediction, choices.window
        if window is None and not scorer.whole_document:
            window = self._manifest.sentence_window
        kinds, calibration = self._manifest.kinds, self._calibration()
        return Pipeline(
            scorer,
            choices.inference,
            self.scheme,
            detector,
            window,
            kinds,
            calibration,
            choices.tagger,
            self._pair_scorer,
        )

    def _prediction_choices(
        self,
        decoder: str | Decoder | None,
        constraints: Constraints | None,
        settings: Settings | None,
        window: int | None,
        tagger: str | TimeTagger,
    ) -> Choices:
        """By default the labels fit one real timeline, which not every decoder can see to."""
        if window is not None and window < 0:
            raise TempreError(f"The window cannot be {window}. Give 0 or more sentences.")
        if constraints is None:
            constraints = [*(own.name for own in self._manifest.constraints), TIMELINE_CONSTRAINTS]
        if decoder is None and not self._inference(None, [], {}).decoder.takes_any_constraint:
            decoder = DEFAULT_DECODER
        inference = self._inference(decoder, constraints, settings or {}, ["tagger"])
        return Choices(inference, window, chosen_tagger(tagger, settings))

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
        documents = answerable(dataset, split, self._manifest, self.scorer)
        if not allow_overlap:
            refuse_overlap(documents, self._manifest.seen, "--allow-overlap")
        if both_ways:
            documents = [in_both_directions(document, dataset.scheme) for document in documents]
        inference.review([document.pairs for document in documents], self.scheme)
        if dataset.notice:
            log.warning("%s", dataset.notice)
        pipeline = Pipeline(self.scorer, inference, self.scheme)
        evaluation = Evaluation(self._component(LOCAL_SCORER), pipeline, documents, dataset.scheme)
        for notice in evaluation.notices(split, dataset):
            log.warning("%s", notice)
        return evaluation.metrics(dataset, self._calibration())

    def __call__(
        self,
        text: str | Document,
        events: Sequence[tuple[int, int]] | None = None,
        *,
        decoder: str | Decoder | None = None,
        constraints: Constraints | None = None,
        settings: Settings | None = None,
        window: int | None = None,
        date: object = None,
        pins: Iterable[Pair | tuple[str, str, str]] = (),
        tagger: str | TimeTagger = DEFAULT_TAGGER,
    ) -> Prediction:
        """The events of a text and their relations, by default fitting one real timeline.

        Events are detected, unless they are marked in the text or given as (start, end) offsets.
        `window` is the greatest distance of a pair in sentences: the training data's, by default.
        `date` is when the text was written. `pins` are (source, target, label) that must hold.
        """
        choices = self._prediction_choices(decoder, constraints, settings, window, tagger)
        document = preparation.as_document(text, date)
        try:
            own = [pin if isinstance(pin, Pair) else Pair(*map(str, pin)) for pin in pins]
        except TypeError:
            raise TempreError('Give each pin as a triple, like ("e1", "e2", "BEFORE").') from None
        document = replace(document, pins=(*document.pins, *own)) if own else document
        if events is not None:
            document = preparation.with_spans(document, events)
            if not document.events:
                return Prediction(document, self.scheme)
        [outcome] = predict_each(self._pipeline(choices), [document])
        if isinstance(outcome, TempreError):
            raise TempreError(f"Cannot predict: {outcome}")
        return outcome

    def probabilities(self, documents: Sequence[Document], kind: str, scheme: Scheme) -> Floats:
        """The calibrated (P, L) of the documents' pairs, which are all of one kind.

        Each label of the run counts towards the one of `scheme` that follows from it.
        """
        own, scorer = self.scheme.labels(kind), self.scorer
        asked = [unlabelled(document) for document in documents]
        if scorer.handles_times:
            asked = [tagged(document, chosen_tagger(DEFAULT_TAGGER, None)) for document in asked]
        scores = np.concatenate(checked_scores(scorer, asked, self.scheme))[:, : len(own)]
        chances = self._calibration().probabilities(scores)
        if kind != TEMPORAL or (self.scheme == scheme and own == scheme.labels()):
            return chances
        targets = entailed(self.scheme, scheme)
        summed: Floats = chances @ [
            [targets[label] == other for other in scheme.labels()] for label in own
        ]
        return summed

    def with_scorer(self, scorer: str | Scorer, settings: Settings | None = None) -> "Run":
        """For predicting: this run's events and dates, with pairs scored by another scorer.

        That one must need no training. `settings` holds its `scorer.` options.
        """
        check_sections(settings or {}, ["scorer"])
        other = copy.copy(configured("scorer", scorer, section(settings or {}, "scorer")))
        if other.needs_training:
            raise TempreError(
                f"The scorer {registry.record_of('scorer', other)} must be trained first."
            )
        other.fit(Context(scheme=self.scheme, device=self._device))
        other.check()
        run = copy.copy(self)
        run._pair_scorer = other
        return run

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the run's folder, whole or not at all."""
        path = Path(path)
        old = run_folder.replaceable_files(path, overwrite)
        with files_replaced(path, old, run_folder.MANIFEST) as draft:
            draft.mkdir()
            for name, folder in self._manifest.components.items():
                if not (draft / folder).exists():
                    (draft / folder).mkdir()
                    self._component(name).save(draft / folder)
            manifest = self._manifest.model_copy(update={"files": checksums(draft)})
            rows = "".join(json.dumps(row) + "\n" for row in self.predictions)
            (draft / run_folder.PREDICTIONS).write_text(rows, encoding="utf-8")
            write_json(draft / run_folder.METRICS, {"format": FORMAT, **self.metrics})
            write_json(draft / run_folder.MANIFEST, manifest.model_dump(mode="json"))
        self.path, self._manifest = path, manifest


def load_run(path: PathLike, *, device: str = "auto", settings: Settings | None = None) -> Run:
    """A saved run. `settings` may change `scorer.` options, such as the path of a moved encoder.

    The name `timeline` is the run that tempre ships, unless there is a run's folder of that name.
    """
    folder = run_folder.shipped_folder(path) or Path(path)
    manifest = run_folder.read_manifest(folder)
    run = Run(manifest, run_folder.read_metrics(folder), folder, device)
    check_sections(settings or {}, ["scorer"])
    run._scorer_changes = section(settings or {}, "scorer")
    return run
