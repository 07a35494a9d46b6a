"""Finding events in plain text: a small token classifier on the scorer's encoder."""

import copy
import logging
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from tempre.arrays import Floats
from tempre.data.documents import Document, Mention
from tempre.errors import TempreError
from tempre.learning.devices import repeatable
from tempre.learning.scorer import Scorer

log = logging.getLogger(__name__)

# A token starts no event, one that the corpus leaves unpaired or one that it pairs, or goes on.
OUTSIDE, UNRELATED, RELATED, INSIDE = range(4)
BUCKETS = 2**15
HIDDEN = 128
EPOCHS, BATCH = 8, 256
# Beside an encoder, a cue's rate times the number of steps is at most CUE_TRAVEL.
CUE_RATE, CUE_TRAVEL = 0.05, 3.0
TOKENS_AT_ONCE = 4096
WEIGHTS = "weights.safetensors"


def _cues(document: Document) -> torch.Tensor:
    """Hashed words, endings and tags around each token: (tokens, 10)."""
    words = ["", "", *(token.text.lower() for token in document.tokens), ""]
    tags = ["", *document.tags, ""]
    rows = []
    for index, token in enumerate(document.tokens):
        second_last, last, word, following = words[index : index + 4]
        before, tag, after = tags[index : index + 3]
        shape = f"{token.text[:1].isupper()} {tag}"
        cues = (word, word[:5], word[-3:], shape, last, second_last, following)
        every = (*cues, f"{before} {tag}", f"{tag} {after}", f"{last} {tag}")
        hashes = (zlib.crc32(cue.encode(errors="replace"), n) for n, cue in enumerate(every))
        rows.append([value % BUCKETS for value in hashes])
    return torch.tensor(rows, dtype=torch.long).reshape(-1, 10)


def _classes(document: Document) -> torch.Tensor:
    classes = torch.full((len(document.tokens),), OUTSIDE)
    paired = {end for pair in document.pairs for end in (pair.source, pair.target)}
    for event in sorted(document.events, key=lambda event: event.id in paired):
        first = stop = document.token_of(event.id)
        while stop < len(classes) and document.tokens[stop].start < event.end:
            stop += 1
        classes[first:stop] = INSIDE
        classes[first] = RELATED if event.id in paired else UNRELATED
    return classes


def _inputs(scorer: Scorer, documents: Sequence[Document]) -> tuple[torch.Tensor, torch.Tensor]:
    """Cues (tokens, 10) and encoder vectors (tokens, D), where D is 1 without an encoder."""
    cues = torch.cat([_cues(document) for document in documents])
    vectors: Sequence[Floats] = scorer.token_vectors(documents) or [np.zeros((len(cues), 1))]
    return cues, torch.from_numpy(np.concatenate(vectors, dtype=np.float16))


class Detector(torch.nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.cues = torch.nn.EmbeddingBag(BUCKETS, 4, mode="sum")
        torch.nn.init.zeros_(self.cues.weight)
        self.layers = torch.nn.Sequential(
            torch.nn.LayerNorm(width),
            torch.nn.Dropout(0.2),
            torch.nn.Linear(width, HIDDEN),
            torch.nn.GELU(),
            torch.nn.Linear(HIDDEN, 4),
        )

    def forward(self, cues: torch.Tensor, vectors: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.cues(cues) + self.layers(vectors.float())
        return logits

    def classify(self, cues: torch.Tensor, vectors: torch.Tensor) -> torch.Tensor:
        """(tokens,). The two kinds of event pool their chances against there being none."""
        self.eval()
        with torch.no_grad():
            parts = zip(cues.split(TOKENS_AT_ONCE), vectors.split(TOKENS_AT_ONCE), strict=True)
            chances = torch.cat([self(*part) for part in parts]).softmax(dim=1)
        kind = torch.where(chances[:, RELATED] >= chances[:, UNRELATED], RELATED, UNRELATED)
        starts = chances[:, RELATED] + chances[:, UNRELATED] > 0.5
        return torch.where(starts, kind, torch.where(chances[:, INSIDE] > 0.5, INSIDE, OUTSIDE))

    def detect(
        self, scorer: Scorer, documents: Sequence[Document]
    ) -> list[tuple[list[Mention], list[str]]]:
        """Each document's events, and the ids of those of the kind that the corpus relates."""
        classes = self.classify(*_inputs(scorer, documents))
        lengths = [len(document.tokens) for document in documents]
        found = []
        for document, own in zip(documents, classes.split(lengths), strict=True):
            events: list[Mention] = []
            related, tokens, kinds = [], document.tokens, own.tolist()
            stops = {sentence.stop for sentence in document.sentences}
            for first, kind in enumerate(kinds):
                if kind in (RELATED, UNRELATED):
                    last = first
                    while last + 1 not in stops and kinds[last + 1] == INSIDE:
                        last += 1
                    events.append(
                        Mention(f"e{len(events) + 1}", tokens[first].start, tokens[last].end)
                    )
                    if kind == RELATED:
                        related.append(events[-1].id)
            found.append((events, related))
        return found

    def save(self, folder: Path) -> None:
        save_file(self.state_dict(), folder / WEIGHTS)

    @classmethod
    def load(cls, folder: Path) -> "Detector":
        try:
            weights = load_file(folder / WEIGHTS)
            detector = cls(len(weights["layers.0.weight"]))
            detector.load_state_dict(weights)
        except (SafetensorError, OSError, KeyError, RuntimeError) as error:
            raise TempreError(
                f"The event detector in {folder} is damaged ({error}). Restore the run from a copy."
            ) from error
        return detector


def train_detector(
    scorer: Scorer, train: Sequence[Document], dev: Sequence[Document], seed: int
) -> Detector:
    """Keeps the epoch that classifies the most dev tokens rightly."""
    log.info("Training the event detector.")
    cues, vectors = _inputs(scorer, train)
    classes = torch.cat([_classes(document) for document in train])
    dev_inputs = _inputs(scorer, dev) if dev else (cues, vectors)
    dev_classes = torch.cat([_classes(document) for document in dev]) if dev else classes
    with repeatable():
        torch.manual_seed(seed)
        detector = Detector(vectors.shape[1])
        # Without an encoder the cues must carry everything, and with one they must not drown it.
        cue_rate = CUE_RATE
        if vectors.shape[1] > 1:
            cue_rate = min(cue_rate, CUE_TRAVEL * BATCH / (EPOCHS * len(classes)))
        optimizer = torch.optim.AdamW(detector.layers.parameters(), fused=True)
        optimizer.add_param_group({"params": detector.cues.parameters(), "lr": cue_rate})
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, EPOCHS)
        best, most = detector, -1
        for _ in range(EPOCHS):
            detector.train()
            for batch in torch.randperm(len(classes)).split(BATCH):
                logits = detector(cues[batch], vectors[batch])
                optimizer.zero_grad()
                torch.nn.functional.cross_entropy(logits, classes[batch]).backward()
                optimizer.step()
            schedule.step()
            if (right := int((detector.classify(*dev_inputs) == dev_classes).sum())) > most:
                best, most = copy.deepcopy(detector), right
    return best
