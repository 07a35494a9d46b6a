"""A training plan: everything resolved and checked, before any of the work."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from tempre.cache import cache_folder
from tempre.data import overlap
from tempre.data.corpus import Dataset
from tempre.data.loading import DEFAULT_DATA, Data, load_data
from tempre.errors import TempreError
from tempre.neural.loss import DEFAULT_LOSS, Loss
from tempre.plugins import registry
from tempre.plugins.base import parse_options
from tempre.plugins.settings import Settings, configured, section
from tempre.runs.fair_data import as_scored, refuse_overlap
from tempre.runs.folder import SCORER, Manifest, Seen, read_manifest, read_seen, verify_component
from tempre.runs.other_corpora import OtherCorpora
from tempre.scoring.class_weights import label_weights
from tempre.scoring.detector import DEFAULT_DETECTOR, EventDetector
from tempre.scoring.options import TrainOptions
from tempre.scoring.scorer import Context, Scorer
from tempre.structured.decoder import Decoder
from tempre.temporal.document_problem import DEFAULT_DECODER
from tempre.temporal.inference import DEFAULT_CONSTRAINTS, Constraints, Inference
from tempre.text.documents import Document, both_ways, event_pairs, has_time

DEFAULT_SCORER = "bert-bilstm"
SECTIONS = ("scorer", "train", "data", "detector", "loss")
RECORDED_PACKAGES = ("tempre", "numpy", "scipy", "torch", "transformers", "scikit-learn", "spacy")


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=repr).encode()).hexdigest()[
        :20
    ]


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise TempreError(f"The seed cannot be {seed}. Give one from 0 to 2**32 - 1.")


def drawn(documents: Sequence[Document], share: float, seed: int) -> list[Document]:
    """This share of the documents, and at least one, in their order."""
    count = max(round(share * len(documents)), 1)
    chosen = np.random.default_rng(seed).permutation(len(documents))[:count]
    return [documents[index] for index in sorted(chosen)]


def _inherited_options(scorer: Scorer, start_from: str | None) -> dict[str, Any]:
    """The scorer options of the run to start from, since its weights fit only those."""
    if not start_from:
        return {}
    theirs = read_manifest(Path(start_from)).model
    name = registry.record_of("scorer", scorer).name
    if not scorer.starts_from_runs or theirs.name != name:
        raise TempreError(
            f"train.start_from needs a run of the same neural scorer, but this is {name} "
            f"and {start_from} is a run of {theirs.name}."
        )
    return theirs.options


@dataclass(frozen=True)
class TrainingPlan:
    scorer: Scorer
    inference: Inference
    detector: EventDetector | None
    dataset: Dataset
    options: TrainOptions
    seed: int
    device: str
    loss: Loss

    @classmethod
    def of(
        cls,
        scorer: str | Scorer = DEFAULT_SCORER,
        decoder: str | Decoder = DEFAULT_DECODER,
        constraints: Constraints = DEFAULT_CONSTRAINTS,
        data: Data = DEFAULT_DATA,
        seed: int = 0,
        device: str = "auto",
        settings: Settings | None = None,
        detector: str | EventDetector = DEFAULT_DETECTOR,
        loss: str | Loss = DEFAULT_LOSS,
    ) -> "TrainingPlan":
        given = settings or {}
        check_seed(seed)
        inference = Inference.build(decoder, constraints, given, SECTIONS)
        # A slip in an option should not wait for a download.
        unfitted = configured("scorer", scorer, section(given, "scorer"))
        parse_options(TrainOptions, section(given, "train"), "train")
        criterion = configured("loss", loss, section(given, "loss"))
        dataset = load_data(data, **section(given, "data"))
        defaults = unfitted.defaults(dataset.name)
        options = parse_options(TrainOptions, section({**defaults, **given}, "train"), "train")
        scorer_options = {
            **section(defaults, "scorer"),
            **_inherited_options(unfitted, options.start_from),
            **unfitted.options.model_dump(exclude_unset=True),
            **{name: getattr(unfitted.options, name) for name in unfitted.per_job},
        }
        chosen = configured("scorer", unfitted, scorer_options)
        if isinstance(scorer, Scorer) and dict(chosen.options) != dict(scorer.options):
            chosen._forget_fit()
        finder = (
            configured("detector", detector, section(given, "detector"))
            if options.detect_events
            else None
        )
        plan = cls(chosen, inference, finder, dataset, options, seed, device, criterion)
        plan._check()
        return plan

    def _check(self) -> None:
        if self.scorer.needs_training:
            self.dataset.split("train")
        timed = any(any(has_time(d)) for split in self.dataset.splits.values() for d in split)
        if timed and not self.scorer.handles_times:
            raise TempreError(
                "The data has pairs with times, which this scorer does not handle. Use "
                "--scorer document, or leave out data.time_pairs."
            )
        if self.options.also and not self.scorer._learns_from_choices:
            raise TempreError("train.also needs a neural scorer. Choose one, or leave it out.")
        every = [d.pairs for documents in self.dataset.splits.values() for d in documents]
        self.inference.review(every, self.dataset.scheme)
        self.stage_two_loss.review(self.dataset.scheme)
        label_weights(self.options.class_weights, self.dataset.scheme, [])
        self.threads()
        if self.parent:
            verify_component(Path(self.options.start_from or ""), self.parent, SCORER)
        if self.parent and not self.options.allow_overlap:
            held_out = [*self.documents("dev"), *self.documents("test")]
            refuse_overlap(held_out, self._seen_by_parent, "--set train.allow_overlap=true")
        for plugin in filter(None, (self.scorer, self.detector, self.loss)):
            plugin.check()
        if not self.options.allow_overlap:
            refuse_overlap(
                self.documents("test"), self._seen_by_members, "--set train.allow_overlap=true"
            )

    @cached_property
    def stage_two_loss(self) -> Loss:
        """With costs of 1, `margin` is Equation 1 with loss augmentation."""
        if not self.options.ssvm_loss_augmented:
            return self.loss
        if registry.record_of("loss", self.loss).name != DEFAULT_LOSS:
            raise TempreError(
                f"train.ssvm_loss_augmented is for the loss {DEFAULT_LOSS}. Leave it out."
            )
        augmented: Loss = registry.load_plugin("loss", "margin")
        return augmented

    @cached_property
    def _seen_by_members(self) -> Seen:
        return [entry for run in self.scorer.built_on() for entry in read_seen(run)]

    @cached_property
    def _seen_by_parent(self) -> Seen:
        return read_seen(Path(self.options.start_from)) if self.options.start_from else []

    @cached_property
    def parent(self) -> Manifest | None:
        return read_manifest(Path(self.options.start_from)) if self.options.start_from else None

    @property
    def start_from(self) -> Path | None:
        folder = self.options.start_from
        return Path(folder, self.parent.components[SCORER]) if folder and self.parent else None

    def threads(self) -> AbstractContextManager[None]:
        return self.scorer._computing(self.device, self.options.threads)

    def documents(self, split: str) -> list[Document]:
        return self._splits.get(split, [])

    @cached_property
    def _splits(self) -> dict[str, list[Document]]:
        splits = {
            name: [d for d in split if d.pairs] for name, split in self.dataset.splits.items()
        }
        if self.options.share < 1 and (train := splits.get("train")):
            splits["train"] = drawn(train, self.options.share, self.seed)
        scheme = self.dataset.scheme
        return {name: as_scored(split, self.scorer, scheme) for name, split in splits.items()}

    @cached_property
    def others(self) -> OtherCorpora:
        return OtherCorpora.of(self.options.also, self.dataset)

    def _augmented(self, split: str) -> Sequence[Document]:
        scheme = self.dataset.scheme
        flip = self.options.flip and scheme.reversible
        documents = self.documents(split) if self.scorer.needs_training or split == "dev" else []
        return [both_ways(d, scheme) if flip else d for d in documents]

    @cached_property
    def context(self) -> Context:
        return Context(
            scheme=self.dataset.scheme,
            train=self._augmented("train"),
            dev=self._augmented("dev"),
            seed=self.seed,
            device=self.device,
            training=self.options,
            cache=cache_folder(),
            checkpoint=cache_folder() / "checkpoints" / f"{self.stage_one_key}.safetensors",
            start_from=self.start_from,
            also=self.others.translated(self.dataset.scheme, self.scorer, self.options.flip),
        )

    @cached_property
    def stage_one_key(self) -> str:
        """Equal for plans whose stage one is the same."""
        scorer = registry.record_of("scorer", self.scorer).model_dump()
        inputs = self.scorer.fingerprint()
        # Stored work is named by the parent's record as format 1 had it.
        later = {"labels", "files", "detector", "loss", "reader", "seen_checksum"}
        parent = self.parent and self.parent.model_dump(mode="json", exclude=later)
        parent = parent and {**parent, "format": 1, "seen": self._seen_by_parent}
        stage = self.options.stage_one()
        if self.others.parts:
            stage["also"] = [dataset.digest for dataset, _ in self.others.parts]
        corpus = self.dataset.source and self.dataset.source.version
        return digest(
            [scorer, inputs, parent, self.dataset.digest, corpus, self.seed, stage, _packages()]
        )

    @cached_property
    def key(self) -> str:
        """Equal for plans whose result is the same."""
        parts = [self.stage_one_key, *inference_records(self.inference), self.options.stated()]
        # The default is left out, so that work stored before there was a choice keeps its name.
        record = self._detector_record().get("detector")
        changed = self.detector and self.detector.options.model_dump(exclude_defaults=True)
        if record and (record.name != DEFAULT_DETECTOR or changed):
            parts.append(record.model_dump())
        if (loss := registry.record_of("loss", self.loss)).name != DEFAULT_LOSS:
            parts.append(loss.model_dump())
        return digest(parts)

    def _detector_record(self) -> dict[str, Any]:
        return {"detector": registry.record_of("detector", self.detector)} if self.detector else {}

    def seen(self) -> Seen:
        inherited = [*self._seen_by_parent, *self._seen_by_members]
        return seen_with(inherited, [*self.documents("train"), *self.documents("dev")], self.others)

    def manifest(self, **results: Any) -> Manifest:
        train = self.documents("train")
        typical = train or [*self.documents("dev"), *self.documents("test")]
        gaps = [
            abs(d.sentence_of(p.source) - d.sentence_of(p.target))
            for d in typical
            for p in event_pairs(d)
        ]
        return Manifest(
            scorer=registry.record_of("scorer", self.scorer),
            decoder=registry.record_of("decoder", self.inference.decoder),
            constraints=[registry.record_of("constraints", s) for s in self.inference.sets],
            loss=registry.record_of("loss", self.stage_two_loss),
            data=self.dataset.source,
            data_digest=self.dataset.digest,
            scheme=self.dataset.scheme,
            labels=list(self.dataset.scheme.labels()),
            seed=self.seed,
            train=self.options.model_dump(),
            packages=_packages(),
            kinds=sorted({pair.kind for document in typical for pair in document.pairs}),
            # Not the maximum, which a few wrong sentence breaks would decide.
            sentence_window=int(np.quantile(gaps or [1], 0.9, method="higher")),
            **self._detector_record(),
            **results,
        )


def inference_records(inference: Inference) -> list[object]:
    """The decoder's and the constraint sets', in whatever order those were named."""
    sets = [registry.record_of("constraints", chosen).model_dump() for chosen in inference.sets]
    sets.sort(key=lambda record: record["name"])
    return [registry.record_of("decoder", inference.decoder).model_dump(), sets]


def seen_with(inherited: Seen, documents: Sequence[Document], others: OtherCorpora) -> Seen:
    texts = [*documents, *{document.text: document for document in others.documents()}.values()]
    known = {(name, tuple(hashes)) for name, hashes in inherited}
    added = overlap.sketches(texts)
    return [*inherited, *(entry for entry in added if (entry[0], tuple(entry[1])) not in known)]


@cache
def _packages() -> dict[str, str]:
    found = (
        (name, next(iter(metadata.distributions(name=name)), None)) for name in RECORDED_PACKAGES
    )
    return {name: package.version for name, package in found if package}
