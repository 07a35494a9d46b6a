"""For the tests of what users stored with earlier releases."""

from pathlib import Path

import pytest

import tempre

STORED = Path(__file__).parent / "cli/stored"


def assert_gives_its_figures(run):
    tested = tempre.load_data("sample").splits["test"][:2]
    measured = run.evaluate(tempre.Dataset("two stories", tempre.INTERVALS, {"test": tested}))
    for stage, stored in run.metrics["test"].items():
        for key in ("f1", "pairs", "confusion", "causal", "awareness", "violations"):
            assert measured[stage][key] == stored[key]
    errors = run.metrics["test"]["global"]["calibration_error"]
    assert measured["global"]["calibration_error"] == pytest.approx(errors, abs=0.01)


def within(stored, found):
    """Whether `found` holds all that `stored` does. It may have more keys."""
    if isinstance(stored, dict):
        return all(key in found and within(value, found[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return len(stored) == len(found) and all(map(within, stored, found))
    return found == (pytest.approx(stored, abs=2e-4) if isinstance(stored, float) else stored)
