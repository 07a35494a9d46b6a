"""Finding events in plain text: a small token classifier on the scorer's encoder."""

import copy
import logging
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import Field
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

import tempre
from tempre import Document, Scorer
from tempre_plugins.detectors.nouns import event_nouns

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
    vectors: Sequence[Any] = scorer.token_vectors(documents) or [np.zeros((len(cues), 1))]
    return cues, torch.from_numpy(np.concatenate(vectors, dtype=np.float16))


class Network(torch.nn.Module):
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

    def classify(
        self, cues: torch.Tensor, vectors: torch.Tensor, threshold: float = 0.5
    ) -> torch.Tensor:
        """(tokens,). The two kinds of event pool their chances against there being none."""
        self.eval()
        with torch.no_grad():
            parts = zip(cues.split(TOKENS_AT_ONCE), vectors.split(TOKENS_AT_ONCE), strict=True)
            chances = torch.cat([self(*part) for part in parts]).softmax(dim=1)
        kind = torch.where(chances[:, RELATED] >= chances[:, UNRELATED], RELATED, UNRELATED)
        starts = chances[:, RELATED] + chances[:, UNRELATED] > threshold
        return torch.where(starts, kind, torch.where(chances[:, INSIDE] > 0.5, INSIDE, OUTSIDE))


class TokenClassifier(tempre.EventDetector):
    """Classifies each token by its neighbours, and by the scorer's encoder if it has one."""

    class Options(tempre.Options):
        threshold: float = Field(0.5, gt=0, lt=1)
        """How likely a word must be to start an event. Lower finds more, and more false ones."""
        nouns: bool = False
        """Also take nouns that name events by rule, such as "flood" and "bronchoscopy"."""

    options: Options

    def fit(self, context: tempre.Context, scorer: Scorer) -> None:
        self.network = _trained(scorer, context.train, context.dev, context.seed)

    def detect(
        self, documents: Sequence[Document], scorer: Scorer
    ) -> list[list[tuple[int, int, bool]]]:
        classes = self.network.classify(*_inputs(scorer, documents), self.options.threshold)
        parts = classes.split([len(document.tokens) for document in documents])
        for document, own in zip(documents, parts, strict=True) if self.options.nouns else ():
            own[[token for token in event_nouns(document) if own[token] == OUTSIDE]] = RELATED
        return [[*_spans(d, own.tolist())] for d, own in zip(documents, parts, strict=True)]

    def save(self, folder: Path) -> None:
        save_file(self.network.state_dict(), folder / WEIGHTS)

    def load(self, folder: Path, context: tempre.Context) -> None:
        try:
            weights = load_file(folder / WEIGHTS)
            self.network = Network(len(weights["layers.0.weight"]))
            self.network.load_state_dict(weights)
        except (SafetensorError, OSError, KeyError, RuntimeError) as error:
            raise tempre.TempreError(
                f"The event detector in {folder} is damaged ({error}). Restore the run from a copy."
            ) from error


def _spans(document: Document, classes: Sequence[int]) -> Iterator[tuple[int, int, bool]]:
    stops = {sentence.stop for sentence in document.sentences}
    for first, kind in enumerate(classes):
        if kind in (RELATED, UNRELATED):
            last = first
            while last + 1 not in stops and classes[last + 1] == INSIDE:
                last += 1
            # "Re-enable" is one event, which its last part stands for.
            if any(own in (RELATED, UNRELATED) for own in classes[last + 2 : last + 3]):
                tokens = document.tokens
                if document.text[tokens[last].end : tokens[last + 2].start] == "-":
                    continue
            yield document.tokens[first].start, document.tokens[last].end, kind == RELATED


def _trained(
    scorer: Scorer, train: Sequence[Document], dev: Sequence[Document], seed: int
) -> Network:
    """Keeps the epoch that classifies the most dev tokens rightly."""
    log.info("Training the event detector.")
    cues, vectors = _inputs(scorer, train)
    classes = torch.cat([_classes(document) for document in train])
    dev_inputs = _inputs(scorer, dev) if dev else (cues, vectors)
    dev_classes = torch.cat([_classes(document) for document in dev]) if dev else classes
    with tempre.repeatable():
        torch.manual_seed(seed)
        detector = Network(vectors.shape[1])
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
