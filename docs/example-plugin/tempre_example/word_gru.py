import torch
from pydantic import PositiveInt

import tempre

KINDS = ("temporal", "causal")


class WordGRU(tempre.NeuralScorer):
    """A GRU over word embeddings that it learns from scratch."""

    class Options(tempre.NeuralScorer.Options):
        width: PositiveInt = 32
        """The size of an embedding, and of each direction of the GRU."""

    @classmethod
    def defaults(cls, corpus):
        return {"train.learning_rate": 0.01}

    def prepare(self):
        words = {token.text.lower() for d in self.context.train for token in d.tokens}
        self.state["words"] = {word: n for n, word in enumerate(sorted(words), start=1)}

    def build(self):
        return Network(len(self.state["words"]) + 1, self.options.width, self.context.scheme)

    def examples(self, documents):
        for document in documents:
            words = [self.state["words"].get(token.text.lower(), 0) for token in document.tokens]
            yield tempre.Example(document, document.pairs, torch.tensor(words, device=self.device))


class Network(torch.nn.Module):
    def __init__(self, words, width, scheme):
        super().__init__()
        self.embedding = torch.nn.Embedding(words, width, padding_idx=0)
        self.gru = torch.nn.GRU(width, width, bidirectional=True)
        heads = {kind: torch.nn.Linear(4 * width, len(scheme.labels(kind))) for kind in KINDS}
        self.heads = torch.nn.ModuleDict(heads)

    def forward(self, examples):
        rows = {}
        for example in examples:
            states, _ = self.gru(self.embedding(example.inputs))
            for pair in example.pairs:
                ends = [example.document.token_of(event) for event in (pair.source, pair.target)]
                rows.setdefault(pair.kind, []).append(states[ends].flatten())
        return {kind: self.heads[kind](torch.stack(own)) for kind, own in rows.items()}
