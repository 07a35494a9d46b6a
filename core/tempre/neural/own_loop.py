"""The losses of stage two, for a training loop of the user's own."""

from collections.abc import Sequence

import torch

from tempre.errors import TempreError
from tempre.neural.loss import DEFAULT_LOSS, Loss, LossTask, checked_loss
from tempre.plugins.settings import Settings, configured, section
from tempre.structured.decoder import Decoder
from tempre.temporal.document_problem import DEFAULT_DECODER
from tempre.temporal.inference import DEFAULT_CONSTRAINTS, Constraints, Inference, score_width
from tempre.temporal.scheme_choice import choose_scheme
from tempre.temporal.schemes import Scheme, parse_label
from tempre.text.documents import Pair, blanked


def structured_loss(
    scores: torch.Tensor,
    pairs: Sequence[Pair | tuple[str, str]],
    gold: Sequence[str] | Sequence[int] | torch.Tensor,
    scheme: str | Scheme,
    *,
    loss: str | Loss = DEFAULT_LOSS,
    constraints: Constraints = DEFAULT_CONSTRAINTS,
    decoder: str | Decoder = DEFAULT_DECODER,
    settings: Settings | None = None,
) -> torch.Tensor:
    """One document's loss, which torch can differentiate with respect to `scores`.

    `scores` (P, L) are probabilities, in the order of the scheme's labels. `gold` has each pair's
    label, by name or index. `settings` holds options, such as `{"loss.weight": 2}`.
    """
    chosen, given = choose_scheme(scheme), settings or {}
    inference = Inference.build(decoder, constraints, given, ["loss"])
    plugin = configured("loss", loss, section(given, "loss"))
    plugin.review(chosen)
    listed = blanked([p if isinstance(p, Pair) else Pair(str(p[0]), str(p[1])) for p in pairs])
    wanted = len(listed), score_width(chosen)
    if not isinstance(scores, torch.Tensor) or scores.shape != wanted or len(gold) != len(listed):
        raise TempreError(
            f"For {len(listed)} pairs of the scheme {chosen.name}, give a torch tensor of scores "
            f"with the shape {wanted}, and as many gold labels as pairs."
        )
    if not listed:
        return scores.sum()
    inference.review([listed], chosen)
    labels: Sequence[str | int] = gold.tolist() if isinstance(gold, torch.Tensor) else gold
    indices = [_index(own, chosen.labels(p.kind)) for p, own in zip(listed, labels, strict=True)]
    task = LossTask(listed, chosen, inference)
    return checked_loss(plugin, scores, torch.tensor(indices, device=scores.device), task)


def _index(label: str | int, labels: Sequence[str]) -> int:
    if isinstance(label, str):
        return labels.index(parse_label(label, labels))
    if label not in range(len(labels)):
        raise TempreError(f"A gold label cannot be {label!r}. Give an index below {len(labels)}.")
    return int(label)
