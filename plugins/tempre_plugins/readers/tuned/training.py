"""Training in two stages: the heads on a fixed encoder, then with the encoder's adapters."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

import torch
from scipy.optimize import minimize_scalar
from torch import Tensor
from torch.nn.functional import pad

import tempre
from tempre_plugins.readers.tuned.checkpoints import Checkpoint
from tempre_plugins.readers.tuned.curriculum import lessons_of
from tempre_plugins.readers.tuned.learnt import Learnt, State
from tempre_plugins.readers.tuned.lessons import Lesson
from tempre_plugins.readers.tuned.losses import Scored, lesson_loss, scored, surprise
from tempre_plugins.readers.tuned.model import TorchModel
from tempre_plugins.readers.tuned.network import IMPOSSIBLE
from tempre_plugins.readers.tuned.options import TunedOptions
from tempre_plugins.scorers.word_pieces import WordPieces

log = logging.getLogger("tempre.readers")

WARM_UP_SHARE = 0.06
# The share of the learning rate that the second stage takes.
ADAPTING_PACE = 0.25
# Fewer rows of dev data say too little about how sure a head is.
CALIBRATION_ROWS = 200


def trained(options: TunedOptions, context: tempre.Context) -> Learnt:
    earlier = Learnt.load(context.start_from) if context.start_from else None
    documents = [*context.train, *context.also]
    lessons = list(lessons_of(documents, context, options.layouts, options.swaps))
    if not lessons or not (earlier or any("event" in lesson.heads for lesson in lessons)):
        raise tempre.TempreError(
            "The reader tuned learns from readings, and the training data has none. Give "
            "--data readings or a file of your own, or keep train.start_from=timeline "
            "to learn only the order from a corpus of pairs."
        )
    with tempre.repeatable(), torch.random.fork_rng(devices=[]):
        torch.manual_seed(context.seed)
        model = TorchModel.of(options, earlier, context.device, training=True)
        trainer = Trainer(model, options, context)
        trainer.train(lessons, fresh=not earlier)
        temperatures = trainer.temperatures(list(lessons_of(context.dev, context)))
    temperatures = (earlier.state.temperatures if earlier else {}) | temperatures
    return Learnt(
        State(revision=model.pretrained.revision, temperatures=temperatures), model.weights()
    )


@dataclass(frozen=True)
class Encoded:
    """A lesson with each window's (pieces, D) at the last layer that stays fixed."""

    lesson: Lesson
    pieces: WordPieces
    windows: list[Tensor]


@dataclass
class Trainer:
    """A step depends only on the weights, the optimiser and its own number, so a job can resume."""

    model: TorchModel
    options: TunedOptions
    context: tempre.Context

    def train(self, lessons: Sequence[Lesson], fresh: bool) -> None:
        saved = Checkpoint.at(self.context.checkpoint)
        stages = [self.context.training.epochs, self.options.adapter_epochs]
        for stage, epochs in enumerate(stages):
            if epochs and not (saved and saved.stage > stage):
                encoded = self._encoded(lessons, adapting=bool(stage))
                if fresh and not saved:
                    self._standardise(encoded, adapting=bool(stage))
                self._run(stage, epochs, encoded, saved if saved and saved.stage == stage else None)
                fresh = False

    def temperatures(self, lessons: Sequence[Lesson]) -> dict[str, float]:
        """By head, the divisor of its logits that fits these lessons best."""
        by_head = defaultdict(list)
        with torch.no_grad():
            for encoded in self._encoded(lessons, adapting=False):
                for head, rows in self._scored(encoded, adapting=False).rows.items():
                    by_head[head].append(rows)

        return {
            head: _temperature(rows)
            for head, rows in by_head.items()
            if sum(len(logits) for logits, _ in rows) >= CALIBRATION_ROWS
        }

    def _encoded(self, lessons: Sequence[Lesson], adapting: bool) -> list[Encoded]:
        encode = self.model.encoder.lower if adapting else self.model.encoder.top
        encoded = []
        for lesson in self.context.progress(lessons, "Encoding"):
            pieces = WordPieces.of(self.model.pretrained, lesson.document.text)
            windows = [encode(window.ids, self.context.cache) for window in pieces.windows]
            encoded.append(Encoded(lesson, pieces, windows))
        return encoded

    def _vectors(self, encoded: Encoded, adapting: bool) -> Tensor:
        above: Callable[[Tensor], Tensor] = self.model.encoder if adapting else Tensor.float
        return self.model.vectors(encoded.pieces, lambda number: above(encoded.windows[number]))

    def _scored(self, encoded: Encoded, adapting: bool) -> Scored:
        pieces = torch.as_tensor(encoded.lesson.words.pieces(encoded.pieces.ends))
        vectors = self._vectors(encoded, adapting)
        return scored(self.model.heads, vectors, pieces.to(vectors.device), encoded.lesson)

    @torch.no_grad()
    def _standardise(self, encoded: Sequence[Encoded], adapting: bool) -> None:
        sample = encoded[:: math.ceil(len(encoded) / 100)]
        vectors = torch.cat([self._vectors(text, adapting) for text in sample])
        words = self.model.heads.words
        words.get_buffer("centre").copy_(vectors.mean(0))
        words.get_buffer("spread").copy_(vectors.std(0, correction=0) + 0.01)

    def _run(
        self, stage: int, epochs: int, encoded: Sequence[Encoded], saved: Checkpoint | None
    ) -> None:
        training, learnt = self.context.training, self.model.learnt
        weights = list((learnt if stage else self.model.heads).parameters())
        peak = training.learning_rate * (ADAPTING_PACE if stage else 1)
        optimiser = torch.optim.AdamW(
            weights, peak, betas=(0.9, 0.98), weight_decay=training.weight_decay, fused=True
        )
        if saved:
            saved.restore(learnt, optimiser)
            log.info("Resuming after step %d.", saved.step)
        random, batches = Random(f"{self.context.seed} {stage}"), []
        for _ in range(epochs):
            shuffled, size = random.sample(encoded, len(encoded)), training.batch_size
            batches += [shuffled[first : first + size] for first in range(0, len(encoded), size)]
        seeds = [random.getrandbits(32) for _ in batches]
        label, losses = "Adapters and heads" if stage else "Heads", []
        saved_at, steps = time.monotonic(), len(batches)
        learnt.train()
        for step in self.context.progress(range(saved.step if saved else 0, steps), label):
            torch.manual_seed(seeds[step])
            optimiser.zero_grad()
            for text in batches[step]:
                loss = lesson_loss(self._scored(text, bool(stage)), text.lesson, self.options)
                if loss.requires_grad:
                    (loss / training.batch_size).backward()
                losses.append(loss.item())
            torch.nn.utils.clip_grad_norm_(weights, training.clip or math.inf)
            rising, falling = (step + 1) / (WARM_UP_SHARE * steps), 1 - step / steps
            optimiser.param_groups[0]["lr"] = peak * min(rising, falling)
            optimiser.step()
            epoch, within = divmod((step + 1) * epochs, steps)
            if not within:
                log.info("%s, epoch %d: loss %.3f", label, epoch, sum(losses) / len(losses))
                losses.clear()
            due = time.monotonic() - saved_at >= training.checkpoint_seconds
            if self.context.checkpoint and (due or step + 1 == steps):
                Checkpoint.of(stage, step + 1, learnt, optimiser).save(self.context.checkpoint)
                saved_at = time.monotonic()
        learnt.eval()


def _temperature(rows: Sequence[tuple[Tensor, Tensor]]) -> float:
    width = max(logits.shape[1] for logits, _ in rows)
    logits, right = (
        torch.cat([pad(part, (0, width - part.shape[1]), value=filler) for part in parts])
        for parts, filler in zip(zip(*rows, strict=True), (IMPOSSIBLE, False), strict=True)
    )
    best = minimize_scalar(
        lambda divisor: float(surprise(logits / divisor, right)), bounds=(0.5, 4)
    )
    return round(float(best.x), 3)
