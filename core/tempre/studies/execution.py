"""Doing a study's work, with each result on disk as soon as it exists."""

import copy
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import tempre
from tempre.checksums import checksums, verify
from tempre.errors import TempreError
from tempre.files import Damaged, read_versioned, write_json, written_whole
from tempre.learning.comparison import compare
from tempre.learning.jobs import Job
from tempre.learning.neural import NeuralScorer
from tempre.learning.runs import Run
from tempre.learning.scorer import Scorer
from tempre.learning.training import complete, discard_checkpoint, fit_stage_one
from tempre.logs import quiet_training
from tempre.studies.planning import Planner, Work, keyed

log = logging.getLogger(__name__)

FORMAT = 1
MARKER = "ablation.json"
FIGURES = ("precision", "recall", "f1")


@dataclass(frozen=True)
class Store:
    """An ablation folder. Everything in it is named by a hash of what made it."""

    folder: Path

    def result_path(self, work: Work) -> Path:
        return self.folder / "results" / f"{work.key}.json"

    def result(self, work: Work) -> dict[str, Any] | None:
        path = self.result_path(work)
        try:
            found = read_versioned(path, FORMAT) if path.exists() else None
            if found and not found.keys() >= {"figures", "notices"}:
                raise Damaged(path)
        except Damaged:
            log.warning("%s is damaged, so it is made again.", path)
            return None
        return found

    def stage_one(self, job: Job) -> Scorer:
        folder = self.folder / "stage-one" / job.stage_one_key
        if folder.exists():
            try:
                return _stored_stage_one(folder, job)
            except TempreError as error:
                log.warning("Training stage one again. %s", error)
        scorer = fit_stage_one(job)
        with written_whole(folder) as draft:
            (draft / "scorer").mkdir(parents=True)
            scorer.save(draft / "scorer")
            history = scorer._history if isinstance(scorer, NeuralScorer) else None
            record = {"format": FORMAT, "history": history, "files": checksums(draft)}
            write_json(draft / "history.json", record)
        discard_checkpoint(job)
        return scorer


def _stored_stage_one(folder: Path, job: Job) -> Scorer:
    record = read_versioned(folder / "history.json", FORMAT)
    verify(folder, record.get("files", {}))
    scorer = copy.copy(job.scorer)
    scorer.load(folder / "scorer", job.context)
    if isinstance(scorer, NeuralScorer):
        scorer._history = record.get("history")
    return scorer


@cache
def _planner(_invocation: str) -> Planner:
    """One for each call of `ablate`, so that a long-lived worker never has stale data."""
    _planner.cache_clear()
    return Planner()


def perform(store: Store, invocation: str, group: Sequence[Work]) -> dict[str, str]:
    """Do work that shares one stage one. Returns the error of each that failed, by its key."""
    if not (store.folder / MARKER).exists():
        raise TempreError(f"A worker cannot see {store.folder}. Put --out on a shared file system.")
    planner, local, errors = _planner(invocation), None, {}
    for work in group:
        try:
            job = planner.job(work)
            if keyed(work, job).key != work.key:
                raise TempreError("The worker's data or versions differ. Install the same.")
            # Each cell's notices are kept with its result, and the report states them once.
            with quiet_training(logging.ERROR), job.threads():
                if work.crossval is not None:
                    result = _cross_validated(work, job)
                else:
                    local = local or store.stage_one(job)
                    run = complete(job, local)
                    run.save(store.folder / "runs" / work.key, overwrite=True)
                    result = _measured(run, work)
            write_json(store.result_path(work), {"format": FORMAT, **result})
        except Exception as error:  # A plugin may raise anything, and the other cells go on.
            known = isinstance(error, TempreError)
            errors[work.key] = str(error) if known else f"{type(error).__name__}: {error}"
    return errors


def _cross_validated(work: Work, job: Job) -> dict[str, Any]:
    settings = {
        key: value
        for key, value in work.arguments["settings"].items()
        if key.startswith(("scorer.", "train."))
    }
    found = tempre.crossval(
        work.arguments.get("scorer", job.scorer),
        job.dataset,
        seed=job.seed,
        device=job.device,
        settings=settings,
        **(work.crossval or {}),
    )
    figures = {key: value for key, value in found.items() if isinstance(value, int | float | str)}
    return {"figures": figures, "notices": [job.dataset.notice] if job.dataset.notice else []}


def _measured(run: Run, work: Work) -> dict[str, Any]:
    if "test" not in run.metrics:
        raise TempreError("The data has no test split, so there is nothing to report.")
    record, test = run.record, run.metrics["test"]
    stage_two = record["history"]["stage_two"] or {}
    figures = {
        "scorer": record["scorer"]["name"],
        "decoder": record["decoder"]["name"],
        "constraints": ",".join(each["name"] for each in record["constraints"]) or "none",
        "convention": test["global"]["convention"],
        "pairs": test["global"]["pairs"],
        "mcnemar_p": compare(run)["p_value"],
        "decode_ms": 1000 * record["history"]["test_decode_seconds"],
        "stage_two_epoch": stage_two.get("kept_epoch", 0),
        "unproven_decodes": stage_two.get("unproven_decodes", 0),
        "run": f"runs/{work.key}",
    }
    if isinstance(run.scorer, NeuralScorer) and "width" in run.scorer.state:
        figures["vector_width"] = run.scorer.state["width"]
    both_ways = run.evaluate(both_ways=True, allow_overlap=True) if run.scheme.reversible else {}
    for stage, measured in test.items():
        figures |= {f"{stage}_{name}": measured[name] for name in (*FIGURES, "violations")}
        if both_ways:
            figures[f"{stage}_f1_both_ways"] = both_ways[stage]["f1"]
        if "dev" in run.metrics:
            figures[f"{stage}_dev_f1"] = run.metrics["dev"][stage]["f1"]
        parts = {key: own for key, own in measured.items() if key.startswith("awareness")}
        for part, own in {**parts, **measured["labels"]}.items():
            figures |= {f"{stage}_{part}_{name}": own[name] for name in FIGURES}
    notices = [*record["notices"], *(f"Some cells had {key}." for key in record["decoder_counts"])]
    return {"figures": figures, "notices": notices}
