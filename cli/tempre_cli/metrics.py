"""Printing a split's figures."""

from collections.abc import Mapping
from typing import Any

from tempre_cli.printing import print_table

FIGURES = ("precision", "recall", "f1")


def _stage_names(record: Mapping[str, Any]) -> dict[str, str]:
    stage_two = record["history"].get("stage_two")
    if not stage_two:
        final = "no stage two"
    elif epoch := stage_two["kept_epoch"]:
        final = f"stage two, epoch {epoch}"
    else:
        final = "stage two, epoch 0: no step beat stage one on dev"
    return {
        "local": "local (stage one)",
        "decoded": "decoded (stage one)",
        "global": f"global ({final})",
    }


def print_summary(split: str, stages: Mapping[str, Any], record: Mapping[str, Any]) -> None:
    final = stages["global"]
    print_table(
        f"{split}: {final['pairs']} pairs, micro-average, {final['convention']}",
        ["model", "precision", "recall", "F1", "broken constraints"],
        (
            [name, *(stages[stage][figure] for figure in FIGURES), stages[stage]["violations"]]
            for stage, name in _stage_names(record).items()
        ),
    )
    if "order" in (order := final["order"]):
        parts = [part for part in ("order", "near", "far") if part in order]
        rows = [[stage, *(own["order"][part] for part in parts)] for stage, own in stages.items()]
        rows.append(["reading order", order["reading"], *[""] * (len(parts) - 1)])
        title = f"{split}: order of {order['pairs']} pairs, {order['near_pairs']} of them near"
        print_table(title, ["timeline", *parts], rows)
    if "time_pairs" in final:
        rows = [
            [
                kind,
                own["pairs"],
                *(each["time_pairs"][kind]["accuracy"] for each in stages.values()),
            ]
            for kind, own in final["time_pairs"].items()
        ]
        print_table(f"{split}: accuracy of pairs with times", ["event to", "pairs", *stages], rows)


def print_details(stages: Mapping[str, Any]) -> None:
    final = stages["global"]
    header = [f"{stage} {figure}" for stage in stages for figure in ("P", "R", "F1")]

    def figures(*keys: str) -> list[float]:
        found = list(stages.values())
        for key in keys:
            found = [each[key] for each in found]
        return [each[figure] for each in found for figure in FIGURES]

    labels = final["labels"]
    rows = [[label, own["pairs"], *figures("labels", label)] for label, own in labels.items()]
    print_table("By label", ["label", "pairs", *header], rows)
    scopes = {"awareness": "event pairs", "awareness_with_times": "with links to times"}
    rows = [
        [name, convention, *figures(key + ending)]
        for key, name in scopes.items()
        for ending, convention in (("", "vague-as-none"), ("_vague_as_label", "vague-as-label"))
        if key in final
    ]
    print_table("Temporal awareness", ["links", "convention", *header], rows)
    print_table(
        "Confusion of global: gold down, predicted across",
        ["", *labels],
        ([label, *row.values()] for label, row in final["confusion"].items()),
    )
    if "causal" in final:
        accuracies = [stage["causal"]["accuracy"] for stage in stages.values()]
        print_table(
            "Causal accuracy", ["pairs", *stages], [[final["causal"]["pairs"], *accuracies]]
        )
    errors = final["calibration_error"]
    print_table("Expected calibration error, in points", list(errors), [list(errors.values())])
