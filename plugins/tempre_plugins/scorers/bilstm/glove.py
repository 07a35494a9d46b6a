"""The BiLSTM on static word vectors."""

import os
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

import tempre
from tempre_plugins.scorers.bilstm.scorer import BiLSTMScorer, Stretch
from tempre_plugins.scorers.bilstm.word_vectors import (
    WordTable,
    downloaded_archive,
    read_table,
    table_name,
)

TABLE = "vectors.safetensors"


class GloveBiLSTM(BiLSTMScorer):
    """The paper's model on GloVe or word2vec vectors instead of BERT."""

    class Options(BiLSTMScorer.Options):
        vectors: str | None = None
        """A GloVe or word2vec text file, zipped or not. Else TEMPRE_GLOVE, else a download."""
        member: str | None = None
        """The file to take from a zip archive of several. By default glove.6B.300d.txt."""
        features: bool = True
        """Give the head the token distance, and each event's tense and polarity."""

    options: Options
    table: WordTable

    def _source(self) -> tuple[Path, str | None]:
        given = self.options.vectors or os.environ.get("TEMPRE_GLOVE")
        return Path(given).expanduser() if given else downloaded_archive(), self.options.member

    def check(self) -> None:
        # A loaded run has its own table, and the default download waits until it is needed.
        if not self.state and (self.options.vectors or os.environ.get("TEMPRE_GLOVE")):
            read_table(*self._source())

    def fingerprint(self) -> str:
        return table_name(*self._source())

    def prepare(self) -> None:
        self.table = read_table(*self._source())
        self.state = {"width": self.table.vectors.shape[1], "vectors": self.fingerprint()}

    def word_vectors(self, stretches: Sequence[Stretch]) -> Sequence[torch.Tensor]:
        return [self.table.look_up([d.tokens[t].text for t in tokens]) for d, tokens in stretches]

    def save(self, folder: Path) -> None:
        """The whole table goes along, for the words that training never saw."""
        super().save(folder)
        self.table.save(folder / TABLE)

    def load(self, folder: Path, context: tempre.Context) -> None:
        super().load(folder, context)
        try:
            self.table = WordTable(load_file(folder / TABLE), folder / TABLE)
        except (SafetensorError, FileNotFoundError, KeyError, ValueError) as error:
            raise tempre.TempreError(
                f"{folder / TABLE} is damaged or missing. Restore the run from a copy."
            ) from error
