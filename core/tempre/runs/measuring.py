"""Measuring a run on a split: its labels of gold pairs, and its timelines against gold readings."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from tempre.data.corpus import Dataset
from tempre.errors import TempreError, all_or_counted
from tempre.logs import quiet
from tempre.output.prediction import Prediction
from tempre.prediction import bulk, notices
from tempre.prediction.blame import predict_each
from tempre.prediction.by_rules import ByRules
from tempre.prediction.choices import Choices
from tempre.prediction.inputs import Input
from tempre.prediction.pipeline import Pipeline
from tempre.runs.components import Components
from tempre.runs.evaluation import Evaluation
from tempre.runs.fair_data import answerable, refuse_overlap, translates
from tempre.runs.folder import LOCAL_SCORER
from tempre.runs.predictor import Predictor
from tempre.scoring.calibration import Calibration
from tempre.scoring.reading_measures import ListedRow, reading_counts, reading_measures
from tempre.temporal.schemes import Scheme
from tempre.text import documents as texts
from tempre.text.documents import Document, creation_time

log = logging.getLogger(__name__)


def measured(
    components: Components,
    choices: Choices,
    load: Callable[[Scheme], Dataset],
    split: str,
    *,
    both_ways: bool,
    allow_overlap: bool,
) -> dict[str, dict[str, Any]]:
    """The figures by stage. `load` gives the data, once the choices are known to be sound."""
    predictor = Predictor.of(components, choices, other_sections=["data"])
    components, dataset = predictor.components, load(predictor.scheme)
    read = with_readings(dataset, split)
    product = pipeline = predictor.pipeline(private=False, detects=bool(read))
    if isinstance(product, ByRules):
        settings, sections = choices.settings or {}, ["data", "tagger"]
        as_trained = components.inference(choices.decoder, choices.constraints, settings, sections)
        pipeline = replace(product, inference=as_trained, detector=None)
        read = read if product.detector else []
    # A reader that stands in may be paid for by the request, so it reads each text only once.
    comparable = pipeline.scheme == dataset.scheme or translates(pipeline, dataset.scheme)
    by_pairs = not read or (comparable and not predictor.reader and any(d.pairs for d in read))
    documents = answerable(dataset, split, pipeline) if by_pairs else read
    if not allow_overlap and not predictor.reader:
        refuse_overlap(documents, components.seen, "--allow-overlap")
    if dataset.notice:
        log.warning("%s", dataset.notice)
    stages: dict[str, dict[str, Any]] = {"global": {}}
    if by_pairs:
        if both_ways:
            documents = [texts.both_ways(document, dataset.scheme) for document in documents]
        pipeline.inference.review([document.pairs for document in documents], pipeline.scheme)
        local = None if predictor.reads else components.get(LOCAL_SCORER)
        evaluation = Evaluation(pipeline, documents, dataset.scheme, local)
        for notice in evaluation.notices(split, dataset):
            log.warning("%s", notice)
        calibration = Calibration() if predictor.reads else components.calibration
        stages = evaluation.metrics(dataset, calibration)
    if read:
        stages["global"]["readings"] = measured_readings(product, dataset, read)
    return stages


def with_readings(dataset: Dataset, split: str) -> list[Document]:
    return [d for d in dataset.splits.get(split, ()) if d.id in dataset.readings]


def measured_readings(
    pipeline: Pipeline, dataset: Dataset, documents: Sequence[Document]
) -> dict[str, Any]:
    """The seven measures, by genre, of what `predict` makes of each text and its date alone."""

    def counted(batch: list[Input]) -> list[tuple[str | None, Any]]:
        plain, rows = [document for _, document in batch], []
        for document, outcome in zip(plain, predict_each(pipeline, plain), strict=True):
            if isinstance(outcome, TempreError):
                raise TempreError(f"{dataset.name}, document {document.id}: {outcome}")
            counts = reading_counts(dataset.readings[document.id], document.date, rows_of(outcome))
            rows.append((dataset.genres.get(document.id), counts))
        return rows

    inputs = (Input(document.id, plain_text(document)) for document in documents)
    with quiet(notices.log.name):
        return reading_measures(chain(*all_or_counted(counted, bulk.batches(inputs))))


def rows_of(prediction: Prediction) -> list[ListedRow]:
    return [
        ListedRow(event.id, event.start, event.end, *prediction.days.get(event.id, ()))
        for event in prediction.timeline()
    ]


def plain_text(document: Document) -> Document:
    """Its text and its date, and nothing that was labelled."""
    date = creation_time(document)
    times = [replace(date, start=0, end=0)] if date else []
    return Document(document.id, document.text, times=times)
