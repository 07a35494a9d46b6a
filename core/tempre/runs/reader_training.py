"""Training a run with a reader."""

import copy
import logging
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from tempre.cache import cache_folder
from tempre.data import overlap
from tempre.data.corpus import Dataset
from tempre.data.loading import Data, load_data
from tempre.errors import TempreError, all_or_counted, some_of
from tempre.plugins.base import parse_options
from tempre.plugins.registry import record_of
from tempre.plugins.settings import Settings, configured, section
from tempre.prediction.by_reader import ByReader
from tempre.prediction.times import chosen_tagger
from tempre.runs import plan as plans
from tempre.runs.components import Components
from tempre.runs.evaluation import Evaluation
from tempre.runs.fair_data import answerable, refuse_overlap
from tempre.runs.folder import READER, Manifest, verify_component
from tempre.runs.measuring import measured_readings, with_readings
from tempre.runs.other_corpora import OtherCorpora
from tempre.runs.run import Run, trained_run
from tempre.scoring.calibration import Calibration
from tempre.scoring.options import TrainOptions
from tempre.scoring.reader import Reader
from tempre.scoring.scorer import Context
from tempre.scoring.tagger import DEFAULT_TAGGER, TimeTagger, tagged
from tempre.structured.decoder import Decoder
from tempre.temporal.inference import Constraints, Inference
from tempre.temporal.schemes import START_POINTS
from tempre.temporal.translation import possible_labels
from tempre.text.documents import TEMPORAL, Document, event_pairs

log = logging.getLogger(__name__)

SECTIONS = ("reader", "train", "data", "tagger")


@dataclass(frozen=True)
class ReaderPlan:
    """All resolved and checked, before any of the work. `parent` is the run to start from."""

    reader: Reader
    inference: Inference
    tagger: TimeTagger
    dataset: Dataset
    options: TrainOptions
    parent: Components | None
    seed: int
    device: str

    @classmethod
    def of(
        cls,
        reader: str | Reader,
        decoder: str | Decoder,
        constraints: Constraints,
        data: Data,
        seed: int,
        device: str,
        settings: Settings,
    ) -> "ReaderPlan":
        plans.check_seed(seed)
        inference = Inference.build(decoder, constraints, settings, SECTIONS)
        # A slip in an option should not wait for the data.
        unfitted: Reader = configured("reader", reader, section(settings, "reader"))
        parse_options(TrainOptions, section(settings, "train"), "train")
        tagger = chosen_tagger(DEFAULT_TAGGER, settings)
        dataset = load_data(data, **section(settings, "data"))
        defaults = unfitted.defaults(dataset.name)
        options = parse_options(TrainOptions, section({**defaults, **settings}, "train"), "train")
        parent = _parent(options.start_from, unfitted) if options.start_from else None
        reader_options = {
            **section(defaults, "reader"),
            **(parent.manifest.model.options if parent else {}),
            **unfitted.options.model_dump(exclude_unset=True),
            **{name: getattr(unfitted.options, name) for name in unfitted.per_job},
        }
        chosen = configured("reader", unfitted, reader_options)
        plan = cls(chosen, inference, tagger, dataset, options, parent, seed, device)
        plan._check()
        return plan

    def _check(self) -> None:
        if self.reader.needs_training and not self._split("train"):
            raise TempreError(
                f"{self.dataset.name} has no train split with readings or pairs. Choose other data."
            )
        self.inference.review([], START_POINTS)
        if self.parent and not self.options.allow_overlap:
            held_out = [*self._split("dev"), *self._split("test")]
            refuse_overlap(held_out, self.parent.seen, "--set train.allow_overlap=true")
        self.reader.check()

    def _split(self, name: str) -> list[Document]:
        readings = self.dataset.readings
        documents = [d for d in self.dataset.splits.get(name, ()) if d.pairs or d.id in readings]
        if name == "train" and documents and self.options.share < 1:
            return plans.drawn(documents, self.options.share, self.seed)
        return documents

    @cached_property
    def _others(self) -> OtherCorpora:
        return OtherCorpora.of(self.options.also, self.dataset)

    @cached_property
    def context(self) -> Context:
        """Documents have the tagger's times unless they have their own, and labels of starts."""
        readings, also = dict(self.dataset.readings), []
        taken = {d.id for documents in self.dataset.splits.values() for d in documents}
        for dataset, documents in self._others.parts:
            for document in self._for_the_reader(documents, dataset):
                # A reading goes by its document's id, which another corpus may have too.
                name = f"{dataset.name}/{document.id}" if document.id in taken else document.id
                taken.add(name)
                if document.id in dataset.readings:
                    readings[name] = dataset.readings[document.id]
                also.append(replace(document, id=name))
        train = self._split("train") if self.reader.needs_training else []
        known = {document.id for document in (*train, *self._split("dev"), *also)}
        parent = self.parent
        return Context(
            scheme=START_POINTS,
            train=self._for_the_reader(train, self.dataset),
            dev=self._for_the_reader(self._split("dev"), self.dataset),
            seed=self.seed,
            device=self.device,
            training=self.options,
            cache=cache_folder(),
            checkpoint=cache_folder() / "checkpoints" / f"{self.stage_one_key}.safetensors",
            start_from=Path(parent.path or "", parent.manifest.components[READER])
            if parent
            else None,
            also=also,
            readings={name: reading for name, reading in readings.items() if name in known},
            tagger=self.tagger,
        )

    def _for_the_reader(self, documents: Sequence[Document], dataset: Dataset) -> list[Document]:
        """A label that says nothing of two starts is left out, and one may be a choice."""
        labels, ready = possible_labels(dataset.scheme, START_POINTS), []
        for document in documents:
            temporal = (pair for pair in event_pairs(document) if pair.kind == TEMPORAL)
            pairs = [replace(pair, label=labels[str(pair.label)]) for pair in temporal]
            ready.append(tagged(document.with_pairs(p for p in pairs if p.label), self.tagger))
        return ready

    @cached_property
    def stage_one_key(self) -> str:
        """Equal for plans whose training is the same."""
        records = [record_of("reader", self.reader), record_of("tagger", self.tagger)]
        return plans.digest(
            [
                [record.model_dump() for record in records],
                self.reader.fingerprint(),
                self.parent and self.parent.manifest.files,
                [dataset.digest for dataset in (self.dataset, *(d for d, _ in self._others.parts))],
                self.seed,
                self.options.stage_one(),
                plans._packages(),
            ]
        )

    @cached_property
    def key(self) -> str:
        """Equal for plans whose result is the same."""
        return plans.digest([self.stage_one_key, *plans.inference_records(self.inference)])

    def threads(self) -> AbstractContextManager[None]:
        if not (self.options.threads and self.reader.needs_training):
            return nullcontext()
        from tempre.neural.devices import limited_threads

        return limited_threads(self.options.threads)

    def fitted(self) -> Reader:
        reader = copy.copy(self.reader)
        reader.fit(self.context)
        return reader

    def pipeline(self, reader: Reader) -> ByReader:
        return ByReader(
            reader=reader, inference=self.inference, scheme=START_POINTS, tagger=self.tagger
        )

    def trained(self) -> Run:
        reader, dataset = self.fitted(), self.dataset
        pipeline = self.pipeline(reader)
        splits = [split for split in ("dev", "test") if self._split(split)]
        results = all_or_counted(lambda split: self._measured(pipeline, split), splits)
        metrics = {split: stages for split, (stages, _) in zip(splits, results, strict=True)}
        learnt = [*self.context.train, *self.context.dev] if reader.needs_training else []
        notices = [dataset.notice] if dataset.notice else []
        if repeated := overlap.overlapping(self._split("test"), overlap.sketches(learnt)):
            notices.append(f"These test documents repeat train or dev text: {some_of(repeated)}.")
        notices += (
            f"There are no {split} figures, as no {split} document has a reading or a gold label."
            for split in ("dev", "test")
            if split not in splits
        )
        for notice in notices:
            log.warning("%s", notice)
        manifest = self._manifest(reader, notices)
        parts = Components(manifest, None, self.device, {}, {READER: reader}, self.inference)
        parts.seen = plans.seen_with(self.parent.seen if self.parent else [], learnt, self._others)
        return trained_run(parts, metrics, dataset, results[-1][1] if "test" in splits else None)

    def _measured(self, pipeline: ByReader, split: str) -> tuple[dict[str, Any], Evaluation | None]:
        dataset, evaluation = self.dataset, None
        stages: dict[str, Any] = {"global": {}}
        if any(document.pairs for document in self._split(split)):
            documents = answerable(dataset, split, pipeline)
            evaluation = Evaluation(pipeline, documents, dataset.scheme, None)
            stages = evaluation.metrics(dataset, Calibration())
        if read := with_readings(dataset, split):
            stages["global"]["readings"] = measured_readings(pipeline, dataset, read)
        return stages, evaluation

    def _manifest(self, reader: Reader, notices: list[str]) -> Manifest:
        return Manifest(
            scorer=None,
            reader=record_of("reader", reader),
            decoder=record_of("decoder", self.inference.decoder),
            constraints=[record_of("constraints", chosen) for chosen in self.inference.sets],
            detector=None,
            loss=None,
            data=self.dataset.source,
            data_digest=self.dataset.digest,
            scheme=START_POINTS,
            labels=list(START_POINTS.labels()),
            seed=self.seed,
            train=self.options.model_dump(),
            packages=plans._packages(),
            kinds=[TEMPORAL],
            sentence_window=0,
            notices=notices,
            decoder_counts=self.inference.decoder.counts,
            components={READER: READER},
        )


def _parent(place: str, reader: Reader) -> Components:
    parent, name = Components.at(place), record_of("reader", reader).name
    manifest = parent.manifest
    if not (manifest.reader and manifest.reader.name == name and reader.needs_training):
        raise TempreError(
            f"train.start_from needs a run of the same trained reader, but this is {name} and "
            f"{place} is a run of the {manifest.model_kind} {manifest.model.name}."
        )
    verify_component(parent.path or Path(place), manifest, READER)
    return parent
