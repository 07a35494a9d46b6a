"""Training a run from start to end."""

import copy
import logging
import time
from pathlib import Path
from typing import Any

import numpy as np

from tempre.cache import discard_cached
from tempre.data import overlap
from tempre.data.loading import DEFAULT_DATA, Data
from tempre.errors import some_of
from tempre.files import PathLike
from tempre.learning import run_format
from tempre.learning.calibration import Calibration
from tempre.learning.evaluation import Evaluation
from tempre.learning.jobs import DEFAULT_SCORER, Job
from tempre.learning.neural import NeuralScorer
from tempre.learning.run_format import DETECTOR, LOCAL_SCORER, SCORER
from tempre.learning.runs import Run
from tempre.learning.scorer import Scorer, checked_scores
from tempre.plugins.settings import Settings
from tempre.structured.decoder import Decoder
from tempre.temporal.inference import DEFAULT_CONSTRAINTS, DEFAULT_DECODER, Constraints

log = logging.getLogger(__name__)


def train(
    scorer: str | Scorer = DEFAULT_SCORER,
    decoder: str | Decoder = DEFAULT_DECODER,
    constraints: Constraints = DEFAULT_CONSTRAINTS,
    data: Data = DEFAULT_DATA,
    *,
    seed: int = 0,
    device: str = "auto",
    settings: Settings | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
) -> Run:
    """Train both stages, evaluate on dev and test, and save the run in `out` if that is given.

    Plugins are names or instances. `settings` holds options: `{"scorer.hidden": 60}`.
    """
    if out is not None:
        start = (settings or {}).get("train.start_from")
        run_format.replaceable_files(Path(out), overwrite, [Path(start)] if start else [])
    job = Job.plan(scorer, decoder, constraints, data, seed, device, settings)
    with job.threads():
        run = complete(job, fit_stage_one(job))
    if out is not None:
        run.save(out, overwrite=overwrite)
    discard_checkpoint(job)
    return run


def fit_stage_one(job: Job) -> Scorer:
    scorer = copy.copy(job.scorer)
    scorer.fit(job.context)
    return scorer


def discard_checkpoint(job: Job) -> None:
    if job.context.checkpoint:
        discard_cached(job.context.checkpoint)


def complete(job: Job, local: Scorer) -> Run:
    """Everything after stage one, which leaves `local` as it is for other jobs to share."""
    notices = _data_notices(job)
    final, history = _stage_two(job, local, notices)
    components: dict[str, Any] = {SCORER: final}
    if final is not local:
        components[LOCAL_SCORER] = local
    if job.options.detect_events:
        from tempre.learning.detection import train_detector

        train, dev = job.documents("train"), job.documents("dev")
        components[DETECTOR] = train_detector(final, train, dev, job.seed)

    evaluations = {
        split: Evaluation(local, final, job.inference, documents, job.dataset.scheme)
        for split in ("dev", "test")
        if (documents := job.documents(split))
    }
    if tuning := evaluations.get("dev"):
        calibration = Calibration.fitted(tuning.temporal_scores(), tuning.gold)
    else:
        some = checked_scores(final, job.documents("train")[:3], job.dataset.scheme)
        calibration = Calibration.unfitted(np.concatenate(some))
    for split in ("dev", "test"):
        if split in evaluations:
            notices += evaluations[split].notices(split, job.dataset)
        else:
            notices.append(f"There are no {split} figures, as no {split} pair has a gold label.")
    if test := evaluations.get("test"):
        history["test_decode_seconds"] = test.decode_seconds
    manifest = job.manifest(
        notices=notices,
        history=history,
        decoder_counts=job.inference.decoder.counts,
        calibration=calibration.model_dump(),
        components={LOCAL_SCORER: SCORER, **{name: name for name in components}},
    )
    metrics = {split: each.metrics(job.dataset, calibration) for split, each in evaluations.items()}
    run = Run(manifest, metrics, device=job.device)
    run._components, run._trained_with, run._dataset = components, job.inference, job.dataset
    run.predictions = list(test.predictions()) if test else []
    for notice in notices:
        log.warning("%s", notice)
    return run


def _stage_two(job: Job, local: Scorer, notices: list[str]) -> tuple[Scorer, dict[str, Any]]:
    history: dict[str, Any] = {"stage_one": None, "stage_two": None}
    if not isinstance(local, NeuralScorer):
        notices.append("Stage two was skipped, because the scorer is not neural.")
        return local, history
    history["stage_one"] = local._history
    if not job.options.ssvm_epochs:
        return local, history
    if not job.documents("dev"):
        notices.append("Stage two was skipped, because only a dev split can tell when to stop it.")
        return local, history
    from tempre.learning.stage_two import run_stage_two

    started = time.perf_counter()
    shared = copy.copy(local)
    shared.context = job.context
    final, history["stage_two"] = run_stage_two(shared, job.inference)
    history["stage_two"]["seconds"] = time.perf_counter() - started
    return (local if final is shared else final), history


def _data_notices(job: Job) -> list[str]:
    notices = [job.dataset.notice] if job.dataset.notice else []
    scheme = job.dataset.scheme
    if job.options.flip and not scheme.reversible:
        notices.append(f"No pairs were flipped, because the scheme {scheme.name} lacks inverses.")
    seen = overlap.sketches([*job.documents("train"), *job.documents("dev")])
    if repeated := overlap.overlapping(job.documents("test"), seen):
        notices.append(f"These test documents repeat train or dev text: {some_of(repeated)}.")
    return notices
