"""Doing a study's work, with each result on disk as soon as it exists."""

import copy
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from tempre.checksums import checksums, verify
from tempre.errors import TempreError
from tempre.experiments.comparison import compare
from tempre.experiments.crossvalidation import crossval
from tempre.experiments.planning import Experiment, Planner, with_result_keys
from tempre.experiments.reader_cells import ReadSplits
from tempre.files import Damaged, read_versioned, write_json, written_whole
from tempre.logs import quiet_training
from tempre.runs.plan import TrainingPlan
from tempre.runs.reader_training import ReaderPlan
from tempre.runs.run import Run
from tempre.runs.training import complete, discard_checkpoint
from tempre.scoring.reader import Reader
from tempre.scoring.scorer import Scorer

log = logging.getLogger(__name__)

FORMAT = 1
MARKER = "ablation.json"
FIGURES = ("precision", "recall", "f1")
Model = TypeVar("Model", Scorer, Reader)


@dataclass(frozen=True)
class Store:
    """An ablation folder. Everything in it is named by a hash of what made it."""

    folder: Path

    def result_path(self, experiment: Experiment) -> Path:
        return self.folder / "results" / f"{experiment.key}.json"

    def result(self, experiment: Experiment) -> dict[str, Any] | None:
        path = self.result_path(experiment)
        try:
            found = read_versioned(path, FORMAT) if path.exists() else None
            if found and not found.keys() >= {"figures", "notices"}:
                raise Damaged(path)
        except Damaged:
            log.warning("%s is damaged, so it is made again.", path)
            return None
        # A result without counts for each document cannot be compared, so it is made again.
        return None if found and experiment.compared and "documents" not in found else found

    def stage_one(self, plan: TrainingPlan | ReaderPlan, unfitted: Model) -> Model:
        """The plan's scorer or reader, trained now unless it is stored."""
        folder, model = self.folder / "stage-one" / plan.stage_one_key, copy.copy(unfitted)
        kind = "scorer" if isinstance(model, Scorer) else "reader"
        if folder.exists():
            try:
                record = read_versioned(folder / "history.json", FORMAT)
                verify(folder, record.get("files", {}))
                model.load(folder / kind, plan.context)
                if isinstance(model, Scorer):
                    model._history = record.get("history")
                return model
            except TempreError as error:
                log.warning("Training stage one again. %s", error)
                model = copy.copy(unfitted)
        model.fit(plan.context)
        with written_whole(folder) as draft:
            (draft / kind).mkdir(parents=True)
            model.save(draft / kind)
            history = model._history if isinstance(model, Scorer) else None
            record = {"format": FORMAT, "history": history, "files": checksums(draft)}
            write_json(draft / "history.json", record)
        discard_checkpoint(plan)
        return model


@cache
def _planner(_invocation: str) -> Planner:
    """One for each call of `ablate`, so that a long-lived worker never has stale data."""
    _planner.cache_clear()
    return Planner()


def perform(store: Store, invocation: str, group: Sequence[Experiment]) -> dict[str, str]:
    """Do work that shares one stage one. Returns the error of each that failed, by its key."""
    if not (store.folder / MARKER).exists():
        raise TempreError(f"A worker cannot see {store.folder}. Put --out on a shared file system.")
    planner, local, read, errors = _planner(invocation), None, None, {}
    for experiment in group:
        try:
            plan = planner.plan(experiment)
            if with_result_keys(experiment, plan).key != experiment.key:
                raise TempreError("The worker's data or versions differ. Install the same.")
            # Each cell's notices are kept with its result, and the report states them once.
            with quiet_training(logging.ERROR), plan.threads():
                if isinstance(plan, ReaderPlan):
                    read = read or ReadSplits(store.stage_one(plan, plan.reader), plan)
                    result = read.measured(plan, experiment.up_to)
                elif experiment.crossval is not None:
                    result = _cross_validated(experiment, plan)
                else:
                    local = local or store.stage_one(plan, plan.scorer)
                    run = complete(plan, local)
                    run.save(store.folder / "runs" / experiment.key, overwrite=True)
                    result = _measured(run, experiment)
            write_json(store.result_path(experiment), {"format": FORMAT, **result})
        except Exception as error:  # A plugin may raise anything, and the other cells go on.
            known = isinstance(error, TempreError)
            errors[experiment.key] = str(error) if known else f"{type(error).__name__}: {error}"
    return errors


def _cross_validated(experiment: Experiment, plan: TrainingPlan) -> dict[str, Any]:
    settings = {
        key: value
        for key, value in experiment.arguments["settings"].items()
        if key.startswith(("scorer.", "train."))
    }
    found = crossval(
        experiment.arguments.get("scorer", plan.scorer),
        plan.dataset,
        seed=plan.seed,
        device=plan.device,
        settings=settings,
        **(experiment.crossval or {}),
    )
    figures = {key: value for key, value in found.items() if isinstance(value, int | float | str)}
    return {"figures": figures, "notices": [plan.dataset.notice] if plan.dataset.notice else []}


def _measured(run: Run, experiment: Experiment) -> dict[str, Any]:
    if "test" not in run.metrics:
        raise TempreError("The data has no test split, so there is nothing to report.")
    record, test = run.record, run.metrics["test"]
    stage_two = record["history"]["stage_two"] or {}
    figures = {
        "scorer": record["scorer"]["name"],
        "decoder": record["decoder"]["name"],
        "loss": record["loss"]["name"],
        "constraints": ",".join(each["name"] for each in record["constraints"]) or "none",
        "convention": test["global"]["convention"],
        "pairs": test["global"]["pairs"],
        "mcnemar_p": compare(run)["p_value"],
        "decode_ms": 1000 * record["history"]["test_decode_seconds"],
        "stage_two_epoch": stage_two.get("kept_epoch", 0),
        "unproven_decodes": stage_two.get("unproven_decodes", 0),
        "run": f"runs/{experiment.key}",
    }
    if "reading" in (order := test["global"]["order"]):
        figures["reading_order"] = order["reading"]
    if width := run.scorer.vector_width():
        figures["vector_width"] = width
    differs_reversed = run.scheme.reversible and not run.scorer.whole_document
    both_ways = run.evaluate(both_ways=True, allow_overlap=True) if differs_reversed else {}
    for stage, measured in test.items():
        figures |= {f"{stage}_{name}": measured[name] for name in (*FIGURES, "violations")}
        orders = {"order": "order", "near": "order_near", "far": "order_far"}
        figures |= {
            f"{stage}_{n}": measured["order"][k]
            for k, n in orders.items()
            if k in measured["order"]
        }
        if both_ways:
            figures[f"{stage}_f1_both_ways"] = both_ways[stage]["f1"]
        if "dev" in run.metrics:
            figures[f"{stage}_dev_f1"] = run.metrics["dev"][stage]["f1"]
        parts = {key: own for key, own in measured.items() if key.startswith("awareness")}
        for part, own in {**parts, **measured["labels"]}.items():
            figures |= {f"{stage}_{part}_{name}": own[name] for name in FIGURES}
    notices = [*record["notices"], *(f"Some cells had {key}." for key in record["decoder_counts"])]
    return {"figures": figures, "notices": notices, "documents": run._by_document}
