"""Training a run from start to end."""

import copy
import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from tempre.cache import discard_cached
from tempre.data import overlap
from tempre.data.loading import DEFAULT_DATA, Data
from tempre.errors import TempreError, all_or_counted, some_of
from tempre.files import PathLike
from tempre.input_record import inputs_recorded
from tempre.neural.loss import DEFAULT_LOSS, Loss
from tempre.plugins.settings import Settings
from tempre.prediction.by_rules import ByRules
from tempre.prediction.times import chosen_tagger
from tempre.runs.components import Components
from tempre.runs.evaluation import Evaluation
from tempre.runs.folder import DETECTOR, LOCAL_SCORER, SCORER, replaceable_files
from tempre.runs.plan import DEFAULT_SCORER, TrainingPlan
from tempre.runs.predictor import READER_CONSTRAINTS, READER_DECODER
from tempre.runs.reader_training import ReaderPlan
from tempre.runs.run import Run, trained_run
from tempre.scoring.calibration import Calibration
from tempre.scoring.detector import DEFAULT_DETECTOR, EventDetector
from tempre.scoring.reader import Reader
from tempre.scoring.scorer import Scorer, checked_scores
from tempre.scoring.tagger import DEFAULT_TAGGER
from tempre.structured.decoder import Decoder
from tempre.temporal.document_problem import DEFAULT_DECODER
from tempre.temporal.inference import DEFAULT_CONSTRAINTS, Constraints

log = logging.getLogger(__name__)


class _Unchosen(str):
    """A default that only holds for a scorer."""

    __slots__ = ()


_DECODER, _CONSTRAINTS = _Unchosen(DEFAULT_DECODER), _Unchosen(DEFAULT_CONSTRAINTS)


def train(
    scorer: str | Scorer = DEFAULT_SCORER,
    decoder: str | Decoder = _DECODER,
    constraints: Constraints = _CONSTRAINTS,
    data: Data = DEFAULT_DATA,
    *,
    detector: str | EventDetector = DEFAULT_DETECTOR,
    loss: str | Loss = DEFAULT_LOSS,
    seed: int = 0,
    device: str = "auto",
    settings: Settings | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    reader: str | Reader | None = None,
) -> Run:
    """Train both stages, evaluate on dev and test, and save the run in `out` if that is given.

    Plugins are names or instances. `settings` holds options: `{"scorer.hidden": 60}`.
    A `reader` takes the place of the scorer, the detector and the loss. Its decoder is by default
    `search`, and its constraints are `sym,timeline`.
    """
    replaced = []
    if out is not None:
        replaced = [Path(out, name) for name in replaceable_files(Path(out), overwrite)]
    with inputs_recorded() as inputs:

        def spare_inputs() -> None:
            for file in replaced:
                inputs.spare(file)

        inputs.add((settings or {}).values())
        plan: TrainingPlan | ReaderPlan
        if reader is None:
            plan = TrainingPlan.of(
                scorer, decoder, constraints, data, seed, device, settings, detector, loss
            )
        elif (scorer, detector, loss) != (DEFAULT_SCORER, DEFAULT_DETECTOR, DEFAULT_LOSS):
            raise TempreError("A reader needs no scorer, detector or loss. Leave those out.")
        else:
            decoder = READER_DECODER if decoder is _DECODER else decoder
            constraints = READER_CONSTRAINTS if constraints is _CONSTRAINTS else constraints
            plan = ReaderPlan.of(reader, decoder, constraints, data, seed, device, settings or {})
        spare_inputs()  # Most are known by now, before the long work.
        with plan.threads():
            if isinstance(plan, ReaderPlan):
                run = plan.trained()
            else:
                run = complete(plan, fit_stage_one(plan))
        spare_inputs()
    if out is not None:
        run.save(out, overwrite=overwrite)
    discard_checkpoint(plan)
    return run


def fit_stage_one(plan: TrainingPlan) -> Scorer:
    scorer = copy.copy(plan.scorer)
    scorer.fit(plan.context)
    return scorer


def discard_checkpoint(plan: TrainingPlan | ReaderPlan) -> None:
    if plan.context.checkpoint:
        discard_cached(plan.context.checkpoint)


def complete(plan: TrainingPlan, local: Scorer) -> Run:
    """Everything after stage one, which leaves `local` as it is for other jobs to share."""
    notices = _data_notices(plan)
    final, stage_two, skipped = local._stage_two(plan.context, plan.inference, plan.stage_two_loss)
    notices += [skipped] if skipped else []
    history: dict[str, Any] = {"stage_one": local._history, "stage_two": stage_two}
    components: dict[str, Any] = {SCORER: final}
    if final is not local:
        components[LOCAL_SCORER] = local
    if plan.detector and (train := plan.documents("train")):
        texts = {d.text: d for d in plan.others.with_all_events()}
        train, dev = [*train, *texts.values()], plan.documents("dev")
        context = replace(
            plan.context, train=train, dev=dev, also=(), checkpoint=None, start_from=None
        )
        components[DETECTOR] = copy.copy(plan.detector)
        components[DETECTOR].fit(context, final)

    scheme = plan.dataset.scheme
    tagger = chosen_tagger(DEFAULT_TAGGER, None)
    pipeline = ByRules(scorer=final, inference=plan.inference, scheme=scheme, tagger=tagger)
    splits = {split: documents for split in ("dev", "test") if (documents := plan.documents(split))}
    measured = all_or_counted(
        lambda split: Evaluation(pipeline, split, scheme, local), splits.values()
    )
    evaluations = dict(zip(splits, measured, strict=True))
    if tuning := evaluations.get("dev"):
        calibration = Calibration.fitted(tuning.temporal_scores(), tuning.gold)
    elif tested := evaluations.get("test"):
        calibration = Calibration.unfitted(posed.scores for posed in tested.posed["global"])
    else:
        some = plan.documents("train")[:3]
        calibration = Calibration.unfitted(checked_scores(final, some, plan.dataset.scheme))
    for split in ("dev", "test"):
        if split in evaluations:
            notices += evaluations[split].notices(split, plan.dataset)
        else:
            notices.append(f"There are no {split} figures, as no {split} pair has a gold label.")
    if test := evaluations.get("test"):
        history["test_decode_seconds"] = test.decode_seconds
    manifest = plan.manifest(
        notices=notices,
        history=history,
        decoder_counts=plan.inference.decoder.counts,
        calibration=calibration.model_dump(),
        components={LOCAL_SCORER: SCORER, **{name: name for name in components}},
    )
    metrics = {
        split: evaluation.metrics(plan.dataset, calibration)
        for split, evaluation in evaluations.items()
    }
    parts = Components(manifest, None, plan.device, {}, components, plan.inference)
    parts.seen = plan.seen()
    for notice in notices:
        log.warning("%s", notice)
    return trained_run(parts, metrics, plan.dataset, test)


def _data_notices(plan: TrainingPlan) -> list[str]:
    notices = [plan.dataset.notice] if plan.dataset.notice else []
    scheme = plan.dataset.scheme
    if plan.options.flip and not scheme.reversible:
        notices.append(f"No pairs were flipped, because the scheme {scheme.name} lacks inverses.")
    seen = overlap.sketches([*plan.documents("train"), *plan.documents("dev")])
    if repeated := overlap.overlapping(plan.documents("test"), seen):
        notices.append(f"These test documents repeat train or dev text: {some_of(repeated)}.")
    return notices
