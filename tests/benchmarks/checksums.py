"""The share of `evaluate` that goes to checking hashes: `python checksums.py RUN`.

It is timed within one process and with a warm cache, where the share is at its highest.
"""

import statistics
import sys
import time
from unittest.mock import patch

import tempre
from tempre import cache, checksums
from tempre_plugins.corpora import files

spent = []


def timed(function):
    def wrapper(*arguments):
        started = time.perf_counter()
        result = function(*arguments)
        spent.append(time.perf_counter() - started)
        return result

    return wrapper


def measured(folder):
    spent.clear()
    started = time.perf_counter()
    tempre.load_run(folder).evaluate()
    return time.perf_counter() - started, sum(spent)


with (
    patch.object(checksums, "checksum", timed(checksums.checksum)),
    patch.object(tempre, "is_cached", timed(cache.is_cached)),
    patch.object(files, "content_hash", timed(files.content_hash)),
):
    for title, repeats in (("with imports", 1), ("again", 5)):
        times = [measured(sys.argv[1]) for _ in range(repeats)]
        whole, hashing = map(statistics.median, zip(*times, strict=True))
        print(f"{title}: {whole:.2f} s, of which {len(spent)} hashes take {hashing / whole:.1%}")
