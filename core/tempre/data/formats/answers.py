"""Rows of anyone's answers, made into rows with `scores`: votes, or a column for each label."""

import logging
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from tempre.errors import TempreError
from tempre.json_rows import Row
from tempre.temporal.scheme_choice import choose_scheme
from tempre.temporal.schemes import CAUSAL_INVERSES, KNOWN_LABELS, Scheme, parse_label, spelled

log = logging.getLogger(__name__)

OTHER_LABELS = "For other labels, name their --scheme, or map them like --labels earlier=BEFORE."


def identifier(row: Mapping[str, Any], key: str) -> str:
    value = row.get(key)
    if type(value) is float and value.is_integer():
        value = int(value)
    if type(value) not in (str, int) or not str(value).strip():
        found = f"is {value!r}" if key in row else "is missing"
        raise TempreError(f'"{key}" {found}. Give it a name or a whole number.')
    return str(value).strip()


def number(name: str, given: Any) -> float:
    """Also from text, with a decimal comma or not. Minus infinity is a log-probability of 0."""
    try:
        text = isinstance(given, str) and not re.fullmatch(r"\s*-?[1-9]\d{0,2},\d{3}\s*", given)
        value = float(given.replace(",", ".") if text else given)
        if not isinstance(given, bool) and value < math.inf:
            return value
    except (TypeError, ValueError, OverflowError):
        pass
    raise TempreError(f"{name} is {given!r}. Give a finite number.")


def with_scores(
    rows: Sequence[Row], choice: str | Scheme | None, names: Mapping[str, str]
) -> Iterable[Row]:
    """`names` maps the file's labels to tempre's."""
    if not rows or "scores" in rows[0].content:
        return rows
    known = {*map(spelled, choose_scheme(choice).labels()), *KNOWN_LABELS, *CAUSAL_INVERSES}
    keys = set().union(*(row.content for row in rows))
    if columns := {key for key in keys if names.get(spelled(key), spelled(key)) in known}:
        return (row._replace(content=_gathered(row.content, columns)) for row in rows)
    return _tallied(rows, choice, names) if "label" in keys else rows


def _gathered(row: Mapping[str, Any], columns: set[str]) -> dict[str, Any]:
    scores = {key.upper(): value for key, value in row.items() if key in columns}
    for key, value in scores.items():
        # What is no finite number stays as typed, to be read or refused with the other scores.
        with suppress(TempreError):
            scores[key] = found if math.isfinite(found := number(key, value)) else value
    return {**{key: value for key, value in row.items() if key not in columns}, "scores": scores}


def _tallied(
    rows: Sequence[Row], choice: str | Scheme | None, names: Mapping[str, str]
) -> Iterator[Row]:
    """A row for each pair, the way round that it is first named."""

    def own(label: object) -> str:
        # Models dress their answers: **Before.**
        plain = spelled(str(label).strip(" *`.\"'"))
        return names.get(plain, plain)

    firsts: dict[str, Row] = {}
    for row in rows:
        for column in ("label", "gold", "pin"):
            if row.content.get(column) not in (None, ""):
                firsts.setdefault(own(row.content[column]), row)
    allowed = [*(choose_scheme(choice).labels() if choice else KNOWN_LABELS), *CAUSAL_INVERSES]
    for label, row in firsts.items():
        try:
            parse_label(label, allowed)
        except TempreError as error:
            raise TempreError(f"{row.place}: {error} {OTHER_LABELS}") from None
    scheme = choose_scheme(choice, firsts.keys() - CAUSAL_INVERSES.keys())
    labels = {label: parse_label(label, allowed) for label in firsts}
    offered = {labels[label] for label in firsts.keys() - CAUSAL_INVERSES.keys()}
    offered |= {scheme.inverses[label] for label in offered & scheme.inverses.keys()}
    pairs: dict[tuple[object, ...], Row] = {}
    unanswered = selves = 0
    for row in rows:
        given = row.content
        try:
            name = identifier(given, "doc") if "doc" in given else None
            source, target = identifier(given, "source"), identifier(given, "target")
            stated = {
                k: labels[own(given[k])]
                for k in ("label", "gold", "pin")
                if given.get(k) not in (None, "")
            }
            unanswered, selves = unanswered + ("label" not in stated), selves + (source == target)
            if source == target:
                continue
            causal = bool(CAUSAL_INVERSES.keys() & stated.values())
            key, turned = (name, causal, source, target), (name, causal, target, source)
            if turned in pairs and (causal or scheme.reversible):
                key, stated = turned, {k: scheme.inverse(label) for k, label in stated.items()}
            if key not in pairs:
                ends: dict[str, Any] = {
                    k: given[k] for k in ("doc", "source", "target") if k in given
                }
                kinds = CAUSAL_INVERSES if causal else (k for k in scheme.labels() if k in offered)
                pairs[key] = row._replace(content={**ends, "scores": dict.fromkeys(kinds, 0)})
            _add(pairs[key], stated, given)
        except TempreError as error:
            raise TempreError(f"{row.place}: {error}") from None
    if unanswered or selves:
        log.warning(
            "No vote comes from %d rows without a label, and %d that pair an event with itself.",
            unanswered,
            selves,
        )
    return iter(pairs.values())


def _add(pair: Row, stated: dict[str, str], given: Mapping[str, Any]) -> None:
    if label := stated.pop("label", None):
        key = next(
            (key for key in ("weight", "confidence") if given.get(key) not in (None, "")), None
        )
        if (weight := number(f"the {key}", given[key]) if key else 1) < 0:
            raise TempreError(f"the {key} is {weight}. Give 0 or more.")
        pair.content["scores"][label] += weight
    for key, label in stated.items():
        if pair.content.setdefault(key, label) != label:
            raise TempreError(
                f"its {key} differs from that of the same pair on line {pair.line}. Correct one."
            )
