"""Several runs and score files as one scorer."""

import json
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tempre
from tempre_plugins.scorers.answers.file import Scores

log = logging.getLogger(__name__)

SAVED = "weights.json"
ROUNDS = 200


class Ensemble(tempre.Scorer):
    """A weighted mean of the probabilities of runs and of files of scores or votes."""

    class Options(tempre.Options):
        members: str = ""
        """Runs and files, with commas between. They stay where they are, and must not change."""
        equal: bool = False
        """Give each the same weight, instead of fitting the weights on dev."""

    options: Options
    needs_training = False
    whole_document = True

    @classmethod
    def defaults(cls, corpus: str) -> Mapping[str, Any]:
        return {"train.detect_events": False, "train.flip": False}

    def _members(self, names: Sequence[str] = ()) -> list[tempre.Run | Scores]:
        names = names or [name.strip() for name in self.options.members.split(",") if name.strip()]
        return [
            Scores(file=Path(n).resolve()) if Path(n).is_file() else tempre.load_run(n)
            for n in names
        ]

    def built_on(self) -> Sequence[Path]:
        return [own.path for own in self._members() if isinstance(own, tempre.Run) and own.path]

    def fingerprint(self) -> str:
        return json.dumps([*map(_identity, self._members())])

    def fit(self, context: tempre.Context) -> None:
        if not self.options.members:
            raise tempre.TempreError("Name the runs and files with --set scorer.members=A,B.")
        self._start(self._members(), context)
        self.weights = np.full(len(self.members), 1 / len(self.members))
        dev = [document.with_pairs(document.pairs_of()) for document in context.dev]
        if not self.options.equal and not dev:
            log.warning(
                "The members weigh the same, since there is no dev split to fit weights on."
            )
        elif not self.options.equal:
            gold = [self.scheme.labels().index(str(p.label)) for d in dev for p in d.pairs]
            blank = [d.with_pairs(tempre.Pair(p.source, p.target) for p in d.pairs) for d in dev]
            chances = self._each(blank, "temporal")[:, range(len(gold)), gold] + 1e-6
            # Expectation maximisation finds the mixture under which dev is likeliest.
            for _ in range(ROUNDS):
                shares = self.weights[:, None] * chances
                self.weights = (shares / shares.sum(axis=0)).mean(axis=1)
            log.info("The members' weights: %s.", ", ".join(f"{own:.2f}" for own in self.weights))

    def _start(self, members: list[tempre.Run | Scores], context: tempre.Context) -> None:
        self.scheme, self.members = context.scheme, members
        for member in members:
            if isinstance(member, Scores):
                member.fit(context)

    def _each(self, documents: Sequence[tempre.Document], kind: str) -> NDArray[Any]:
        """(members, P, L)"""
        return np.array(
            [
                own.score(documents, kind)
                if isinstance(own, Scores)
                else own.probabilities(documents, kind, self.scheme)
                for own in self.members
            ]
        )

    def score(self, documents: Sequence[tempre.Document], kind: str) -> NDArray[Any]:
        return np.tensordot(self.weights, self._each(documents, kind), 1)

    def notices(self) -> Sequence[str]:
        return [told for own in self.members if isinstance(own, Scores) for told in own.notices()]

    def save(self, folder: Path) -> None:
        places = [own.options.file if isinstance(own, Scores) else own.path for own in self.members]
        given = [name.strip() for name in self.options.members.split(",") if name.strip()]
        names = [
            str(place and place.resolve()) if Path(name).exists() else name
            for name, place in zip(given, places, strict=True)
        ]
        content = {
            "members": names,
            "identities": [*map(_identity, self.members)],
            "weights": self.weights.tolist(),
        }
        (folder / SAVED).write_text(json.dumps(content), encoding="utf-8")

    def load(self, folder: Path, context: tempre.Context) -> None:
        saved = json.loads((folder / SAVED).read_text(encoding="utf-8"))
        self._start(self._members(saved["members"]), context)
        self.weights = np.array(saved["weights"])
        for name, identity, member in zip(
            saved["members"], saved["identities"], self.members, strict=True
        ):
            if _identity(member) != identity:
                raise tempre.TempreError(
                    f"The member {name} has changed. Restore it, or train again."
                )


def _identity(member: tempre.Run | Scores) -> Any:
    return member.fingerprint() if isinstance(member, Scores) else member.record["files"]
