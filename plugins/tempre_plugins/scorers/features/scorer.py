"""What the feature scorers share: pairs as rows of codes, probabilities, saving and inspection."""

import json
from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np
import pydantic
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

import tempre
from tempre_plugins.scorers.features.events import Event, events_of
from tempre_plugins.scorers.features.groups import SYNTAX, features_in, named_groups
from tempre_plugins.scorers.features.parsing import model_version

FORMAT = 1
MODEL, WEIGHTS, TELLING = "model.json", "{}.safetensors", "telling-features.txt"
# A rarer value's weight says more about chance than about the label.
LEAST_TELLING = 5

Array: TypeAlias = NDArray[Any]
Arrays: TypeAlias = dict[str, Array]


def _listed(names: object) -> object:
    names = ",".join(map(str, names)) if isinstance(names, list | tuple) else names
    named_groups(str(names))
    return names


GroupNames = Annotated[str, pydantic.BeforeValidator(_listed)]


class Examples(NamedTuple):
    """`codes` (N, F) number the values, feature after feature, and feature f has `sizes[f]`.
    `labels` (N,) count from 0 without gaps. Rows with equal `units` (N,) belong in one fold."""

    codes: Array
    sizes: Array
    labels: Array
    units: Array


@dataclass
class Model:
    """What was learnt for one kind of pair. `values` has each feature's values, with their codes.

    A linear model's `arrays` are `weights` (V, L) and `bias` (L,), over the `labels` that it saw.
    """

    labels: list[str]
    values: dict[str, dict[str, int]]
    arrays: Arrays


class FeatureScorer(tempre.Scorer):
    class Options(tempre.Options):
        features: GroupNames = "paper"
        """Feature groups, or the sets base, paper, syntax and all, separated by commas."""
        without: GroupNames = ""
        """Groups or sets to switch off. Without syntax, no parser is needed."""

    options: Options

    @abstractmethod
    def learn(self, examples: Examples, seed: int) -> Arrays:
        """A model of two or more labels."""

    def logits(self, arrays: Arrays, codes: Array) -> Array:
        """(N, F) -> (N, L). The code -1 is a value that training never saw, and counts nothing."""
        weights = np.pad(arrays["weights"], ((0, 1), (0, 0)))
        logits: Array = arrays["bias"] + sum(weights[column] for column in codes.T)
        return logits

    @property
    def _groups(self) -> set[str]:
        return named_groups(self.options.features) - named_groups(self.options.without)

    def check(self) -> None:
        if not self._groups:
            raise tempre.TempreError(
                f"scorer.features={self.options.features} and scorer.without="
                f"{self.options.without} leave no feature. Keep at least one group."
            )
        self.fingerprint()

    def fingerprint(self) -> str:
        return model_version() if self._groups.intersection(SYNTAX) else ""

    def fit(self, context: tempre.Context) -> None:
        self.check()
        self._scheme, self._cache = context.scheme, context.cache
        classes = Counter(
            (event.facts["word"], event.facts["class"])
            for document in context.progress(context.train, "Features")
            for event in self._described(document).values()
            if event.facts["class"]
        )
        self._classes = dict(entry for entry, _ in reversed(classes.most_common()))
        kinds = sorted({pair.kind for document in context.train for pair in document.pairs})
        self._models = {kind: self._fitted(context, kind) for kind in kinds}

    def _fitted(self, context: tempre.Context, kind: str) -> Model:
        # In text order, a flipped copy is the same example again.
        documents = [
            document.with_pairs(
                {p.key: p for p in self._oriented(document, document.pairs_of(kind))}.values()
            )
            for document in context.train
        ]
        columns = self._columns([(document, document.pairs) for document in documents])
        values: dict[str, dict[str, int]] = {}
        for name, column in columns.items():
            first = sum(map(len, values.values()))
            values[name] = {value: code for code, value in enumerate(sorted(set(column)), first)}
        gold = [str(pair.label) for document in documents for pair in document.pairs]
        seen, labels = np.unique(gold, return_inverse=True)
        codes, sizes = _coded(columns, values), np.array([*map(len, values.values())])
        units = np.repeat(np.arange(len(documents)), [len(d.pairs) for d in documents])
        if not self._scheme.reversible:  # Collapsed labels: the paper's protocol, over pairs.
            units = np.arange(len(gold))
        counts = np.zeros((sizes.sum(), len(seen)), dtype=np.int32)
        np.add.at(counts, (codes, labels[:, None]), 1)
        examples = Examples(codes, sizes, labels, units)
        arrays = self.learn(examples, context.seed) if len(seen) > 1 else {}
        return Model(seen.tolist(), values, {**arrays, "counts": counts})

    def score(self, documents: Sequence[tempre.Document], kind: str) -> Array:
        from scipy.special import softmax

        labels = self._scheme.labels(kind)
        given = [pair for document in documents for pair in document.pairs]
        model = self._models.get(kind)
        if model is None or not given:
            return np.full((len(given), len(labels)), 1 / len(labels))
        oriented = [(document, self._oriented(document, document.pairs)) for document in documents]
        codes = _coded(self._columns(oriented), model.values)
        scores = np.zeros((len(given), len(labels)))
        scores[:, [labels.index(label) for label in model.labels]] = (
            softmax(self.logits(model.arrays, codes), axis=1) if len(model.labels) > 1 else 1
        )
        asked = (pair for _, pairs in oriented for pair in pairs)
        if any(turned := [a is not b for a, b in zip(given, asked, strict=True)]):
            scores[turned] = scores[turned][:, self._scheme.inverse_indices(kind)]
        return scores

    def _oriented(
        self, document: tempre.Document, pairs: Sequence[tempre.Pair]
    ) -> Sequence[tempre.Pair]:
        """In text order if the labels can be reversed, so that both directions always agree."""
        if not self._scheme.reversible:
            return pairs
        places = {event.id: (event.start, event.id) for event in document.events}
        return [
            p if places[p.source] < places[p.target] else p.flipped(self._scheme) for p in pairs
        ]

    def _described(self, document: tempre.Document) -> dict[str, Event]:
        return events_of(document, not self._groups.isdisjoint(SYNTAX), self._cache)

    def _classed(self, event: Event) -> Event:
        if event.facts["class"]:
            return event
        usual = self._classes.get(event.facts["word"], "OCCURRENCE")
        return replace(event, facts={**event.facts, "class": usual})

    def _columns(
        self, asked: Sequence[tuple[tempre.Document, Sequence[tempre.Pair]]]
    ) -> dict[str, list[str]]:
        """Each feature's value for each pair."""
        sources, targets = [], []
        for document, pairs in asked:
            events = {name: self._classed(e) for name, e in self._described(document).items()}
            sources += [events[pair.source] for pair in pairs]
            targets += [events[pair.target] for pair in pairs]
        features = features_in(self._groups)
        return {name: [*map(feature, sources, targets)] for name, feature in features.items()}

    def features(self, document: tempre.Document) -> list[dict[str, str]]:
        """For each pair of the document, every feature's value as the fitted model sees it."""
        columns = self._columns([(document, self._oriented(document, document.pairs))])
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def telling_features(
        self, count: int = 10, kind: str = "temporal"
    ) -> dict[str, list[tuple[str, float]]]:
        """For each label, the `feature=value`s that speak for it most, with how far each one's
        weight lies above that of the other labels."""
        model = self._models.get(kind)
        if model is None or "weights" not in model.arrays:
            raise tempre.TempreError(
                f"There is no linear model of {kind} pairs here. Train naive-bayes, or svm with "
                "scorer.kernel=linear, on data with such pairs of two labels or more."
            )
        names = [f"{name}={value}" for name, values in model.values.items() for value in values]
        weights, counts = model.arrays["weights"], model.arrays["counts"]
        telling = {}
        for index, label in enumerate(model.labels):
            rivals = counts.sum(axis=0) * (np.arange(len(model.labels)) != index)
            leads = weights[:, index] - weights @ (rivals / rivals.sum())
            usable = np.flatnonzero((counts[:, index] >= LEAST_TELLING) & (leads > 0))
            best = usable[np.argsort(-leads[usable], kind="stable")[:count]]
            telling[label] = [(names[code], float(leads[code])) for code in best]
        return telling

    def save(self, folder: Path) -> None:
        lines = []
        for kind, model in self._models.items():
            arrays = {name: np.ascontiguousarray(array) for name, array in model.arrays.items()}
            (folder / WEIGHTS.format(kind)).write_bytes(save(arrays))
            telling = self.telling_features(kind=kind) if "weights" in arrays else {}
            for label, best in telling.items():
                lines += [label, *(f"{lead:7.2f}  {name}" for name, lead in best), ""]
        if lines:
            (folder / TELLING).write_text("\n".join(lines), encoding="utf-8")
        kinds = {k: {"labels": m.labels, "values": m.values} for k, m in self._models.items()}
        content = {"format": FORMAT, "classes": self._classes, "kinds": kinds}
        (folder / MODEL).write_text(json.dumps(content), encoding="utf-8")

    def load(self, folder: Path, context: tempre.Context) -> None:
        self.check()
        # New text is seldom seen twice, so its parses would only fill the disk.
        self._scheme, self._cache = context.scheme, None
        try:
            content = json.loads((folder / MODEL).read_bytes())
            if content["format"] > FORMAT:
                raise tempre.TempreError(f"A later tempre wrote {folder / MODEL}. Upgrade tempre.")
            self._classes = content["classes"]
            self._models = {
                kind: Model(
                    known["labels"],
                    _by_code(known["values"]),
                    load_file(folder / WEIGHTS.format(kind)),
                )
                for kind, known in content["kinds"].items()
            }
        except (OSError, ValueError, KeyError, TypeError, AttributeError, SafetensorError) as error:
            raise tempre.TempreError(
                f"The model in {folder} is damaged ({error!r}). Restore the run from a copy."
            ) from error
        wanted = features_in(self._groups).keys()
        if any(model.values.keys() != wanted for model in self._models.values()):
            raise tempre.TempreError(
                f"The model in {folder} was trained on other features. Leave scorer.features and "
                "scorer.without as they were, or train again."
            )


def _by_code(values: dict[str, dict[str, int]]) -> dict[str, dict[str, int]]:
    """The order of features and values is that of their codes, whatever it is in the file."""
    features = sorted(values.items(), key=lambda feature: min(feature[1].values()))
    return {name: dict(sorted(own.items(), key=lambda value: value[1])) for name, own in features}


def _coded(columns: dict[str, list[str]], values: dict[str, dict[str, int]]) -> Array:
    """(N, F), with -1 for an unknown value."""
    codes = [[known.get(value, -1) for value in columns[name]] for name, known in values.items()]
    return np.array(codes, dtype=np.int32).T
