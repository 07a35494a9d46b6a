import json

import numpy as np
import pytest

import tempre
from support import FEATURES
from tempre.experiments.differences import paired_difference

STUDY = """
seeds = 2
defaults.scorer = "naive-bayes"

[[cell]]
name = "alone"
decoder = "argmax"

[[cell]]
name = "decoded"
against = "alone"
"""


def test_the_interval_covers_the_true_gain_and_is_not_far_too_wide():
    """A gain of 2 points, which varies with the seed, the document and both."""
    random, seeds, documents = np.random.default_rng(0), 10, 9
    means, halves = [], []
    for _ in range(200):
        sizes = np.tile(random.integers(50, 300, documents), (seeds, 1))
        base = random.uniform(0.4, 0.8, documents) + random.normal(0, 0.03, (seeds, 1))
        gain = 0.02 + sum(random.normal(0, 0.01, s) for s in (documents, (seeds, 1), sizes.shape))
        mean, half = paired_difference(
            *(np.dstack([own * sizes, sizes]) for own in (base + gain, base))
        )
        means.append(mean)
        halves.append(half)
    assert np.mean(np.abs(np.array(means) - 2) <= halves) >= 0.93
    assert np.mean(halves) < 1.5 * 1.96 * np.std(means)


def test_a_study_reports_the_difference_between_its_cells(tmp_path):
    (study := tmp_path / "study.toml").write_text(STUDY)
    found = tempre.ablate([study], settings=FEATURES, out=tmp_path / "out")
    [[*names, f1, order]] = found.tables[1].rows
    assert names == ["sample", "decoded", "alone", "2", "8"]
    for column, shown in (("global_f1", f1), ("global_order", order)):
        alone, decoded = np.reshape([row[column] for row in found.rows], (2, 2)).mean(axis=1)
        assert shown.startswith(f"{decoded - alone:+.1f} [") and decoded != alone

    for path in (tmp_path / "out" / "results").iterdir():
        stored = json.loads(path.read_text())
        del stored["documents"]
        path.write_text(json.dumps(stored))
    assert tempre.ablate([study], settings=FEATURES, out=tmp_path / "out").tables == found.tables

    study.write_text(STUDY.replace('against = "alone"', 'against = "none"'))
    with pytest.raises(tempre.TempreError, match="cannot be against 'none'"):
        tempre.ablate([study], dry_run=True, out=tmp_path / "out")
