"""Stage two: the structured SVM loss of the paper's Equation 1, with the decoder in the loop."""

import logging
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from tempre.arrays import Floats, Ints
from tempre.neural import batches
from tempre.neural.devices import repeatable
from tempre.neural.examples import Trainable
from tempre.neural.weights import copied
from tempre.scoring.metrics import micro_scores
from tempre.scoring.scorer import by_document
from tempre.structured.problem import Status
from tempre.temporal.inference import Inference
from tempre.text.documents import TEMPORAL, Document

log = logging.getLogger(__name__)


def hinge(scores: Floats, gold: Ints, predicted: Ints) -> tuple[float, Floats]:
    """One document's term of Equation 1, and its gradient with respect to `scores` (P, L).

    Gold often breaks the constraints and can then outscore the prediction, hence the clipping.
    """
    rows = np.arange(len(gold))
    margin = np.count_nonzero(gold != predicted)
    loss = margin + scores[rows, predicted].sum() - scores[rows, gold].sum()
    gradient = np.zeros_like(scores)
    if loss <= 0:
        return 0.0, gradient
    gradient[rows, predicted] += 1
    gradient[rows, gold] -= 1
    return float(loss) / len(gold), gradient / len(gold)


def run_stage_two(scorer: Trainable, inference: Inference) -> dict[str, Any]:
    """Trains a copy of the module, and keeps the epoch with the best decoded dev F1, if any."""
    started, scorer.module = time.perf_counter(), copied(scorer.module)
    with repeatable():
        return {**StageTwo(scorer, inference).run(), "seconds": time.perf_counter() - started}


class StageTwo:
    def __init__(self, scorer: Trainable, inference: Inference) -> None:
        self.scorer, self.context, self.module = scorer, scorer.context, scorer.module
        self.options = self.context.training
        self.inference = inference.limited(self.options.ssvm_time_limit)
        examples = batches.indexed(scorer, self.context.train)
        self.train = sorted(examples, key=lambda item: item.example.length)
        self.dev = list(batches.indexed(scorer, self.context.dev))
        self.decodes = self.unproven = 0

    def run(self) -> dict[str, Any]:
        options = self.options
        optimizer = torch.optim.SGD(
            self.module.parameters(),
            lr=options.ssvm_learning_rate,
            momentum=options.ssvm_momentum,
            weight_decay=options.ssvm_decay,
        )
        frozen = batches.frozen_names(self.module)
        start_f1 = best_f1 = self._dev_f1()
        kept_epoch, best, epochs = 0, {}, []
        for epoch in range(1, options.ssvm_epochs + 1):
            torch.manual_seed(self.context.seed + epoch)
            loss = self.backward()
            optimizer.step()
            f1 = self._dev_f1()
            epochs.append({"loss": loss, "dev_f1": f1})
            log.info("Stage two, epoch %d: loss %.3f, dev F1 %.1f", epoch, loss, f1)
            if f1 > best_f1:
                kept_epoch, best_f1 = epoch, f1
                best = batches.trained_weights(self.module, frozen)
        self.module.load_state_dict(best, strict=False)
        self.module.zero_grad()
        self.module.eval()
        return {
            "kept_epoch": kept_epoch,
            "start_dev_f1": start_f1,
            "epochs": epochs,
            "decodes": self.decodes,
            "unproven_decodes": self.unproven,
        }

    def backward(self) -> float:
        """The hinge loss of the whole training set, whose gradient is left in the module.

        The decoder needs whole documents, but memory wants small batches. So one pass finds the
        loss's gradient with respect to every probability, and a second pushes it into the weights.
        """
        documents = self.context.train
        scores = batches.probabilities(self.scorer, self.train, documents)
        total, gradients = 0.0, []
        for document, own in zip(documents, by_document(scores, documents), strict=True):
            gold = batches.gold_indices([document], self.context.scheme)
            margins = gold[:, None] != np.arange(own.shape[1])
            seen = own + margins if self.options.ssvm_loss_augmented else own
            loss, gradient = hinge(own, gold, self._decode(document, seen))
            total += loss
            gradients.append(gradient)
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

    def _decode(self, document: Document, scores: Floats) -> Ints:
        scheme = self.context.scheme
        decoded = self.inference.problem_for(document.pairs, scores, scheme, document).decode()
        self.decodes += 1
        self.unproven += decoded.status is not Status.OPTIMAL
        found = zip(document.pairs, decoded.labels, strict=True)
        return np.array([scheme.labels(pair.kind).index(label) for pair, label in found], int)

    def _dev_f1(self) -> float:
        documents: Sequence[Document] = self.context.dev
        scores = batches.probabilities(self.scorer, self.dev, documents)
        predicted = np.concatenate([*map(self._decode, documents, by_document(scores, documents))])
        temporal = np.array([pair.kind == TEMPORAL for d in documents for pair in d.pairs])
        gold = batches.gold_indices(documents, self.context.scheme)
        return micro_scores(gold[temporal], predicted[temporal], self.context.scheme)["f1"]
