"""A text's order as labels of pairs, which any structured loss can judge."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

import tempre
from tempre_plugins.readers.tuned.lessons import Answers
from tempre_plugins.readers.tuned.nodes import Nodes
from tempre_plugins.readers.tuned.shapes import LinkScores

# A loss decodes once for each text and epoch, so a good labelling must do for the best.
DECODING = {"decoder.effort": 0.1}


class Order(NamedTuple):
    scores: LinkScores[Tensor]
    answers: LinkScores[Answers]
    nodes: Nodes

    def loss(self, name: str) -> Tensor:
        """Of the pairs of true events that are two happenings. What is not told is VAGUE."""
        later, column = np.nonzero(self.answers.told.any(axis=2))
        pairs = zip(self.nodes.earlier.nodes[later, column].tolist(), later.tolist(), strict=True)
        after, before = self.answers.follows[later, column].T
        told = self.scores.told[later, column].sigmoid()
        follows = self.scores.follows[later, column].sigmoid()
        return tempre.structured_loss(
            torch.stack([told * follows, told * (1 - follows), 0 * told, 1 - told], dim=1),
            [(f"e{source}", f"e{target}") for source, target in pairs],
            np.select([before, after], ["BEFORE", "AFTER"], "VAGUE").tolist(),
            tempre.START_POINTS,
            loss=name,
            constraints="sym,trans",
            decoder="search",
            settings=DECODING,
        )
