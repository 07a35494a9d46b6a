"""Stage one: cross-entropy on each pair, with Adam, keeping the epoch with the best dev F1."""

import logging
import math
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file

from tempre.errors import some_of
from tempre.neural import batches, checkpoints
from tempre.neural.devices import repeatable
from tempre.neural.examples import Trainable
from tempre.neural.targets import Targets
from tempre.scoring.metrics import micro_scores
from tempre.scoring.scorer import faulty
from tempre.text.documents import TEMPORAL

log = logging.getLogger(__name__)


def run_stage_one(scorer: Trainable, inherited: Path | None) -> dict[str, Any]:
    """Build and train `scorer.module`. Returns the epoch kept and each epoch's figures."""
    context = scorer.context
    with repeatable():
        torch.manual_seed(context.seed)
        scorer.module = scorer.build()
        if inherited:
            _inherit(scorer.module, inherited)
        scorer.module.to(scorer.device).eval()
        if not context.training.epochs:
            return {"kept_epoch": 0, "epochs": []}
        return StageOne(scorer).run()


def _inherit(module: torch.nn.Module, weights: Path) -> None:
    theirs = load_file(weights)
    own = module.state_dict()
    fitting = {k: value for k, value in theirs.items() if k in own and own[k].shape == value.shape}
    if fresh := module.load_state_dict(fitting, strict=False).missing_keys:
        log.info("Starting from %s, except for: %s.", weights, some_of(fresh))


class StageOne:
    def __init__(self, scorer: Trainable) -> None:
        self.scorer, self.context, self.module = scorer, scorer.context, scorer.module
        self.options = options = self.context.training
        self.train = list(batches.indexed(scorer, [*self.context.train, *self.context.also]))
        self.dev = list(batches.indexed(scorer, self.context.dev))
        context = self.context
        self.targets = Targets(context.train, context.also, context.scheme, options, scorer.device)
        self.steps = math.ceil(len(self.train) / options.batch_size)
        self.optimizer = torch.optim.AdamW(
            scorer.parameter_groups(options.learning_rate),
            lr=options.learning_rate,
            weight_decay=options.weight_decay,
            fused=True,
        )
        self.rates = [group["lr"] for group in self.optimizer.param_groups]
        self.frozen = batches.frozen_names(self.module)
        self.best: dict[str, torch.Tensor] = {}
        self.history: dict[str, Any] = {"kept_epoch": 0, "epochs": []}

    def run(self) -> dict[str, Any]:
        self._resume()
        options, history, saved = self.options, self.history, time.monotonic()
        epochs = history["epochs"]
        while len(epochs) < min(options.epochs, history["kept_epoch"] + options.patience):
            epoch = len(epochs) + 1
            loss = self.train_epoch(epoch)
            f1 = self._dev_f1()
            if (
                f1 is None
                or options.keep == "last"
                or all(f1 > earlier["dev_f1"] for earlier in epochs)
            ):
                self.best = batches.trained_weights(self.module, self.frozen)
                history["kept_epoch"] = epoch
            epochs.append({"loss": loss, "dev_f1": f1})
            shown = "none" if f1 is None else f"{f1:.1f}"
            log.info("Stage one, epoch %d: loss %.3f, dev F1 %s", epoch, loss, shown)
            if time.monotonic() - saved >= options.checkpoint_seconds:
                self._save()
                saved = time.monotonic()
        self.module.load_state_dict(self.best, strict=False)
        self.module.zero_grad()
        self.module.eval()
        return history

    def train_epoch(self, epoch: int) -> float:
        """The mean loss. Chance depends on the seed and the epoch alone, so resuming is exact."""
        random = np.random.default_rng([self.context.seed, epoch])
        torch.manual_seed(int(random.integers(2**62)))
        every_batch = batches.training_batches(self.train, self.options.batch_size, random)
        self.module.train()
        total = 0.0
        for step, batch in enumerate(self.context.progress(every_batch, f"Epoch {epoch}")):
            self._set_rates((epoch - 1) * self.steps + step)
            penalties: list[torch.Tensor] = []
            losses = [
                self.targets.loss(*own) for own in batches.forward(self.scorer, batch, penalties)
            ]
            # Dividing by the mean batch, not by this one, gives every pair the same weight.
            loss = torch.stack(losses).sum() * self.steps / len(self.targets) + sum(penalties)
            self.optimizer.zero_grad()
            loss.backward()
            if self.options.clip:
                torch.nn.utils.clip_grad_norm_(self.module.parameters(), self.options.clip)
            self.optimizer.step()
            total += loss.item()
        if not math.isfinite(total):
            raise faulty(self.scorer, f"has a NaN loss in epoch {epoch}")
        return total / self.steps

    def _set_rates(self, step: int) -> None:
        done = (step + 0.5) / (self.options.epochs * self.steps)
        factor = min(done / 0.1, (1 - done) / 0.9) if self.options.schedule == "linear" else 1.0
        for group, rate in zip(self.optimizer.param_groups, self.rates, strict=True):
            group["lr"] = rate * factor

    def _dev_f1(self) -> float | None:
        if not self.dev:
            return None
        documents, scheme = self.context.dev, self.context.scheme
        best = batches.probabilities(self.scorer, self.dev, documents).argmax(axis=1)
        temporal = np.array([pair.kind == TEMPORAL for d in documents for pair in d.pairs])
        gold = batches.gold_indices(documents, scheme)
        return micro_scores(gold[temporal], best[temporal], scheme)["f1"]

    def _save(self) -> None:
        if self.context.checkpoint:
            groups = {
                "module": batches.trained_weights(self.module, self.frozen),
                "best": self.best,
                "optimizer": checkpoints.optimizer_tensors(self.optimizer),
            }
            checkpoints.save_checkpoint(self.context.checkpoint, groups, self.history)

    def _resume(self) -> None:
        path = self.context.checkpoint
        if path and (found := checkpoints.load_checkpoint(path)):
            groups, self.history = found
            self.module.load_state_dict(groups["module"], strict=False)
            self.best = dict(groups["best"])
            checkpoints.restore_optimizer(self.optimizer, groups["optimizer"])
            log.info("Resuming from the checkpoint after epoch %d.", len(self.history["epochs"]))
