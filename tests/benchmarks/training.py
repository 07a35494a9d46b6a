"""Time a stage-one epoch of bert-bilstm with shared windows, and with a sequence for each pair.

python tests/benchmarks/training.py [CORPUS]
"""

import sys
import time

from tempre.neural.devices import repeatable
from tempre.neural.stage_one import StageOne
from tempre.runs.plan import TrainingPlan

WAYS = {
    "one sequence a window": {},
    # The batch size of the paper's code.
    "one sequence a pair": {"scorer.share_windows": False, "train.batch_size": 16},
}


def epoch_seconds(data, settings):
    job = TrainingPlan.of(data=data, settings={**settings, "train.epochs": 0})
    job.scorer.fit(job.context)
    job.scorer.context = TrainingPlan.of(data=data, settings=settings).context
    stage = StageOne(job.scorer)
    with repeatable():
        stage.train_epoch(1)
        started = time.perf_counter()
        stage.train_epoch(2)
    return time.perf_counter() - started


if __name__ == "__main__":
    corpus = sys.argv[1] if len(sys.argv) > 1 else "tbdense"
    seconds = {way: epoch_seconds(corpus, settings) for way, settings in WAYS.items()}
    for way, taken in seconds.items():
        print(f"{way:24}{taken:6.2f} s")
    print(f"speed-up: {max(seconds.values()) / seconds['one sequence a window']:.1f}x")
