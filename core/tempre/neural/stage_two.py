"""Stage two: training on whole documents, with a loss that knows of the constraints."""

import logging
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from tempre.neural import batches
from tempre.neural.devices import repeatable
from tempre.neural.examples import Trainable
from tempre.neural.loss import Loss, LossTask, checked_loss
from tempre.neural.weights import copied
from tempre.scoring.metrics import micro_scores
from tempre.scoring.scorer import by_document
from tempre.structured.problem import Status
from tempre.temporal.inference import Inference, score_width
from tempre.text.documents import TEMPORAL, Document, blanked

log = logging.getLogger(__name__)


def run_stage_two(scorer: Trainable, inference: Inference, loss: Loss) -> dict[str, Any]:
    """Trains a copy of the module, and keeps the epoch with the best decoded dev F1, if any."""
    started, scorer.module = time.perf_counter(), copied(scorer.module)
    with repeatable():
        return {**StageTwo(scorer, inference, loss).run(), "seconds": time.perf_counter() - started}


class StageTwo:
    def __init__(self, scorer: Trainable, inference: Inference, loss: Loss) -> None:
        self.scorer, self.context, self.module = scorer, scorer.context, scorer.module
        self.options, self.loss = self.context.training, loss
        self.inference = inference.limited(self.options.ssvm_time_limit)
        examples = batches.indexed(scorer, self.context.train)
        self.train = sorted(examples, key=lambda item: item.example.length)
        self.dev = list(batches.indexed(scorer, self.context.dev))
        self.statuses = Counter[str]()

    def run(self) -> dict[str, Any]:
        options, optimizer = self.options, self._optimizer()
        frozen = batches.frozen_names(self.module)
        start_f1 = best_f1 = self._dev_f1()
        kept_epoch, best, epochs = 0, {}, []
        for epoch in range(1, options.ssvm_epochs + 1):
            torch.manual_seed(self.context.seed + epoch)
            if options.ssvm_batch_size:
                loss = self.steps(optimizer, np.random.default_rng([self.context.seed, epoch]))
            else:
                loss = self.backward()
                optimizer.step()
            f1 = self._dev_f1()
            epochs.append({"loss": loss, "dev_f1": f1})
            log.info("Stage two, epoch %d: loss %.3f, dev F1 %.1f", epoch, loss, f1)
            if f1 > best_f1:
                kept_epoch, best_f1 = epoch, f1
                best = batches.trained_weights(self.module, frozen)
        if options.ssvm_epochs and not kept_epoch:
            log.info("No epoch of stage two did better on dev, so stage one's model is kept.")
        self.module.load_state_dict(best, strict=False)
        self.module.zero_grad()
        self.module.eval()
        return {
            "kept_epoch": kept_epoch,
            "start_dev_f1": start_f1,
            "epochs": epochs,
            "decodes": self.statuses.total(),
            "unproven_decodes": self.statuses.total() - self.statuses[Status.OPTIMAL],
        }

    def _optimizer(self) -> torch.optim.Optimizer:
        options, rate = self.options, self.options.ssvm_learning_rate
        if options.ssvm_optimizer == "adam":
            groups = self.scorer.parameter_groups(rate)
            return torch.optim.AdamW(groups, rate, weight_decay=options.ssvm_decay, fused=True)
        weights, decay = self.module.parameters(), options.ssvm_decay
        return torch.optim.SGD(weights, rate, momentum=options.ssvm_momentum, weight_decay=decay)

    def backward(self) -> float:
        """The loss of the whole training set, whose gradient is left in the module.

        The decoder needs whole documents, but memory wants small batches. So one pass finds the
        loss's gradient with respect to every probability, and a second pushes it into the weights.
        """
        documents = self.context.train
        scores = batches.probabilities(self.scorer, self.train, documents)
        total, gradients = 0.0, []
        for document, own in zip(documents, by_document(scores, documents), strict=True):
            leaf = torch.from_numpy(own).requires_grad_()
            loss = self._loss_of(document, leaf)
            total += loss.item()
            gradients.append(torch.autograd.grad(loss, leaf)[0].numpy())
        whole = np.concatenate(gradients)
        active = [i for i in self.train if any(whole[rows].any() for rows in i.rows.values())]
        weights = torch.from_numpy(whole).float().to(self.scorer.device)
        self.module.zero_grad()
        self.module.train()
        every_batch = list(batches.batched(active, self.options.batch_size))
        for batch in self.context.progress(every_batch, "Stage two"):
            terms = [
                (logits.softmax(dim=1) * weights[rows, : logits.shape[1]]).sum()
                for rows, logits in batches.forward(self.scorer, batch)
            ]
            torch.stack(terms).sum().backward()
        return total

    def steps(self, optimizer: torch.optim.Optimizer, random: np.random.Generator) -> float:
        """An epoch with a step for every few documents, in random order. Returns their loss."""
        documents, size = self.context.train, self.options.ssvm_batch_size
        examples: dict[int, list[batches.Indexed]] = {}
        for item in self.train:
            examples.setdefault(id(item.example.document), []).append(item)
        order, total = random.permutation(len(documents)), 0.0
        self.module.train()
        for first in self.context.progress(range(0, len(order), size), "Stage two"):
            self.module.zero_grad()
            for document in (documents[index] for index in order[first : first + size]):
                loss = self._loss_of(document, self._scores(examples[id(document)]))
                loss.backward()
                total += loss.item()
            if self.options.clip:
                torch.nn.utils.clip_grad_norm_(self.module.parameters(), self.options.clip)
            optimizer.step()
        return total

    def _scores(self, examples: Sequence[batches.Indexed]) -> torch.Tensor:
        """One document's probabilities (P, width), with their gradient."""
        width, places, parts = score_width(self.context.scheme), list[int](), []
        for batch in batches.batched(examples, self.options.batch_size):
            for rows, logits in batches.forward(self.scorer, batch):
                places += rows
                padding = 0, width - logits.shape[1]
                parts.append(torch.nn.functional.pad(logits.softmax(dim=1), padding))
        return torch.cat(parts)[torch.from_numpy(np.argsort(places))]

    def _task(self, document: Document) -> LossTask:
        pairs = blanked(document.pairs)
        return LossTask(pairs, self.context.scheme, self.inference, document, self.statuses)

    def _loss_of(self, document: Document, scores: torch.Tensor) -> torch.Tensor:
        gold = torch.from_numpy(batches.gold_indices([document], self.context.scheme))
        return checked_loss(self.loss, scores, gold.to(scores.device), self._task(document))

    def _dev_f1(self) -> float:
        documents: Sequence[Document] = self.context.dev
        scores = by_document(batches.probabilities(self.scorer, self.dev, documents), documents)
        predicted = np.concatenate([*map(LossTask._labels, map(self._task, documents), scores)])
        temporal = np.array([pair.kind == TEMPORAL for d in documents for pair in d.pairs])
        gold = batches.gold_indices(documents, self.context.scheme)
        return micro_scores(gold[temporal], predicted[temporal], self.context.scheme)["f1"]
