"""A file of scores or votes, for looking pairs up."""

from collections.abc import Mapping

from tempre.data.formats.scores import ScoreFile
from tempre.files import PathLike
from tempre.temporal.schemes import Scheme, parse_label
from tempre.text.documents import Pair


def read_scores(
    path: PathLike, scheme: Scheme, labels: str | Mapping[str, str] | None = None
) -> dict[str, dict[Pair, dict[str, float]]]:
    """By document and unlabelled pair, the scores of a file as `tempre decode` reads them."""
    return {
        name: {
            pair: {
                parse_label(label, scheme.labels(pair.kind)): own for label, own in scores.items()
            }
            for pair, scores in zip(document.pairs, document.scores, strict=True)
        }
        for name, document in ScoreFile(path, scheme, labels).documents.items()
    }
