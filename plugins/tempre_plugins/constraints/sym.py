"""Symmetry."""

from collections.abc import Iterator, Sequence

import numpy as np

import tempre


class Symmetry(tempre.ConstraintSet):
    """A reversed pair has the inverse label."""

    symmetric = True

    def review(self, documents: Sequence[Sequence[tempre.Pair]], scheme: tempre.Scheme) -> None:
        if lacking := [label for label in scheme.labels() if label not in scheme.inverses]:
            raise tempre.TempreError(
                f"sym needs an inverse for each label, and the scheme {scheme.name} has none for "
                f"{', '.join(lacking)}. Leave sym out of the constraints."
            )

    def constraints(self, graph: tempre.PairGraph) -> Iterator[tempre.Table]:
        reverses = graph.reverses()
        for kind in ("temporal", "causal"):
            variables = graph.variables(kind)
            if len(forward := variables[variables < reverses[variables]]):
                inverses = graph.scheme.inverse_indices(kind)
                allowed = np.eye(len(inverses), dtype=bool)[inverses]
                yield tempre.Table(np.column_stack([forward, reverses[forward]]), allowed)
