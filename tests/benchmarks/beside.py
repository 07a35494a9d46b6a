"""Decoding time beside another checkout's. The two take turns, so that both meet the same noise.

python tests/benchmarks/beside.py CHECKOUT SCORE_FILE...
"""

import os
import statistics
import subprocess
import sys
from pathlib import Path

WORKER = """
import logging, sys, time, tempre
from decoding import from_file
logging.disable(logging.WARNING)
instances = list(from_file(sys.argv[1]))
for _ in sys.stdin:
    started = time.perf_counter()
    assert all(tempre.decode(*instance).status == "optimal" for instance in instances)
    print(time.perf_counter() - started, flush=True)
"""


def worker(checkout, file):
    folders = [Path(checkout, part) for part in ("core", "plugins")] + [Path(__file__).parent]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, folders))}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", WORKER, file], env=environment, **pipes)


def seconds(process):
    print(file=process.stdin, flush=True)
    return float(process.stdout.readline())


if __name__ == "__main__":
    for file in sys.argv[2:]:
        with worker(Path(__file__).parents[2], file) as own, worker(sys.argv[1], file) as other:
            turns = [(seconds(own), seconds(other)) for _ in range(41)][1:]
        ratio = statistics.median(a / b for a, b in turns)
        print(f"{Path(file).name}: {ratio:.2f} times as long as the other checkout")
