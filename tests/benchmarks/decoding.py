"""Time every decoder beside the paper's whole ILP, under sym,trans, from scores to labels.

python tests/benchmarks/decoding.py [SCORE_FILE...]
"""

import logging
import statistics
import time
from collections import defaultdict
from pathlib import Path

import click
import numpy as np
import whole_ilp
from instances import Instance, synthetic

import tempre

# The whole ILP of a larger document needs many gigabytes.
MOST_BASELINE_PAIRS = 2000


def from_file(path):
    documents = defaultdict(list)
    for row in tempre.decode_file(path, decoder="argmax", constraints="none").rows:
        if "CAUSES" not in row["scores"]:
            documents[row.get("doc")].append(row)
    for rows in documents.values():
        labels = list(rows[0]["scores"])
        scores = np.array([[row["scores"][label] for label in labels] for row in rows])
        yield Instance([(row["source"], row["target"]) for row in rows], scores, labels)


def timed(instances, decoder):
    """The median of up to nine passes, after one document as a warm-up."""
    tempre.decode(*synthetic(0, events=8, reach=7, signal=1), decoder=decoder)
    seconds = []
    while len(seconds) < 9 and sum(seconds) < 2:
        started = time.perf_counter()
        results = [tempre.decode(*instance, decoder=decoder) for instance in instances]
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds), results


def compare(title, instances, decoders, baseline):
    print(f"\n{title}: {len(instances)} documents, {sum(len(i.pairs) for i in instances)} pairs")
    whole = None
    if baseline and max(len(instance.pairs) for instance in instances) <= MOST_BASELINE_PAIRS:
        objective, building, solving = np.sum([whole_ilp.solve(*i) for i in instances], axis=0)
        whole = building + solving
        print(f"{'whole ILP':15}{whole:9.4f} s {objective:12.4f}", end="  ")
        print(f"building {building:.2f} s, solving {solving:.2f} s")
    for decoder in decoders:
        seconds, results = timed(instances, decoder)
        objective = sum(result.objective for result in results)
        statuses = "/".join(sorted({result.status for result in results}))
        speed_up = f"{whole / seconds:6.0f}x" if whole else ""
        print(f"{decoder:15}{seconds:9.4f} s {objective:12.4f} {speed_up} {statuses}", flush=True)


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--decoder", "decoders", multiple=True, help="Only this decoder. Repeatable.")
@click.option("--baseline/--no-baseline", default=True, help="Time the whole ILP.")
def main(files, decoders, baseline):
    logging.disable(logging.WARNING)
    decoders = decoders or tempre.plugin_names("decoder")
    for path in files:
        compare(path.name, list(from_file(path)), decoders, baseline)
    if not files:
        for title, count, signal in (("confident", 10, 4), ("noisy", 10, 2.5)):
            instances = [synthetic(seed, 35, 5, signal) for seed in range(count)]
            compare(title, instances, decoders, baseline)
        compare("noisy, ten times over", instances * 10, decoders, baseline=False)
        compare("dense", [synthetic(0, 100, 100, 4)], decoders, baseline=False)


if __name__ == "__main__":
    main()
