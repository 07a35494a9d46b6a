"""How far the heads are from a lesson's answers."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tempre_plugins.readers.tuned.lessons import Answers, Lesson
from tempre_plugins.readers.tuned.network import IMPOSSIBLE, Heads
from tempre_plugins.readers.tuned.options import TunedOptions
from tempre_plugins.readers.tuned.structure import Order

WEIGHTS = {
    "event": 2.0,
    "time": 0.5,
    "stretches": 0.2,
    "when": 1.0,
    "until": 0.5,
    "origin": 0.7,
    "same": 1.0,
    "aside": 0.3,
    "status": 0.5,
    "follows": 3.0,
    "told": 0.5,
}
YES_OR_NO = ("aside", "follows", "told")
# In reading, the links are scored among found events. So some are left out, and some false.
MISSED_SHARE = 0.05
FALSE_EVENT_LOGIT = -0.5
# Keeps the loss of a passage near 1.
USUAL_EVENTS = 15


class Scored(NamedTuple):
    rows: dict[str, tuple[Tensor, Tensor]]
    """By head, its logits (rows, columns) and the right columns, for the rows that have any."""
    order: Order | None
    """If the lesson says of each pair whether the text tells its order."""


def scored(heads: Heads, vectors: Tensor, pieces: Tensor, lesson: Lesson) -> Scored:
    def tensor(array: object) -> Tensor:
        return torch.as_tensor(array, device=vectors.device)

    words = heads.words(vectors, pieces, tensor(lesson.words.features))
    events, rows = list(lesson.events), dict[str, tuple[Tensor, Answers]]()
    order = None
    if "event" in lesson.heads:
        is_event = np.isin(np.arange(len(lesson.words)), events)
        rows["event"] = _two_columns(words.event), np.column_stack([~is_event, is_event])
        rows["time"] = words.time, np.eye(3, dtype=bool)[lesson.time_tags]
        if events:
            rows["stretches"] = heads.stretches(words.states, tensor(events)), lesson.stretches
        if heads.training:
            kept = (torch.rand(len(events)) > MISSED_SHARE).tolist()
            found = (words.event > FALSE_EVENT_LOGIT).cpu().numpy() & ~is_event
            false = np.flatnonzero(found)[: len(events) // 3].tolist()
            events = [word for word, keep in zip(events, kept, strict=True) if keep] + false
    if events:
        nodes = lesson.nodes(events)
        links = heads.links(words.states, **{k: tensor(v) for k, v in nodes.inputs().items()})
        right = lesson.answers(nodes)
        for name, logits, answers in zip(links._fields, links, right, strict=True):
            rows[name] = _two_columns(logits) if name in YES_OR_NO else logits, answers
        order = Order(links, right, nodes) if "told" in lesson.heads else None
    taught = {name: tensor(answers.any(axis=-1)) for name, (_, answers) in rows.items()}
    answered = {
        name: (logits[taught[name]], tensor(answers)[taught[name]])
        for name, (logits, answers) in rows.items()
        if name in lesson.heads
    }
    return Scored(answered, order)


def _two_columns(logits: Tensor) -> Tensor:
    return functional.pad(logits[..., None], (1, 0))


def surprise(logits: Tensor, right: Tensor) -> Tensor:
    """The rows' summed negative log probability of choosing any right column."""
    return (logits.logsumexp(-1) - logits.masked_fill(~right, IMPOSSIBLE).logsumexp(-1)).sum()


def lesson_loss(found: Scored, lesson: Lesson, options: TunedOptions) -> Tensor:
    """Pairs grow faster than events, so they count for each event and not for each pair."""
    total = torch.zeros(())
    partners = min(max(len(lesson.events), USUAL_EVENTS), 4 * USUAL_EVENTS)
    for name, (logits, right) in found.rows.items():
        weight = WEIGHTS[name] * (2 / partners if name in ("follows", "told") else 1)
        total = total + weight * surprise(logits, right)
    if options.loss and found.order:
        total = total + options.loss_weight * len(lesson.events) * found.order.loss(options.loss)
    return total / max(0 if "event" in lesson.heads else len(lesson.events), USUAL_EVENTS)
