"""The time tagger's accuracy on TempEval-3's corpora in TEMPRE_DATA, and its speed.

python tests/benchmarks/times.py [timebank|aquaint|platinum|speed]... [--errors]
"""

import logging
import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import click

import tempre
from tempre.data.time_scoring import time_scores
from tempre.scoring.tagger import DEFAULT_TAGGER, tagged
from tempre.temporal.dating import dated

PARAGRAPH = (
    "The harbour board met on Friday, two days after the storm, and agreed to close the northern "
    "quay until 14 March. Divers had found cracks in the piles, which were last inspected in 2019. "
    "The repairs should take about three weeks, and the ferry will use the old slipway meanwhile. "
)


def tagged_corpus(folder):
    """(gold, system) for each file."""
    tagger = tempre.load_plugin("tagger", DEFAULT_TAGGER)
    golds = map(tempre.read_timeml, sorted(folder.glob("*.tml")))
    return [(d, tagged(replace(d, times=[t for t in d.times if not t.end]), tagger)) for d in golds]


def show_errors(gold, system):
    def shown(document, others):
        for own in (each for each in document.times if each.end):
            near = [
                t.attributes.get("value") for t in others if t.start < own.end and own.start < t.end
            ]
            text = document.text
            words = f"{text[max(own.start - 45, 0) : own.start]}[{text[own.start : own.end]}]"
            yield (
                " ".join((words + text[own.end : own.end + 15]).split()),
                own.attributes.get("value"),
                near,
            )

    for words, value, near in shown(gold, system.times):
        if value not in near:
            print("wrong" if near else "missed", gold.date[:10], words, value, *near)
    for words, value, near in shown(system, gold.times):
        if not near:
            print("extra", words, value)


def speed():
    tagger = tempre.load_plugin("tagger", DEFAULT_TAGGER)
    for name, text in {
        "prose": PARAGRAPH,
        "digits": "12 3 2021 4/5 ",
        "months": "May June ",
    }.items():
        print(f"{name:7}", end="")
        for words in (100, 5_000, 50_000):
            document = tempre.Document(name, text * (words // len(text.split())))
            started = time.perf_counter()
            tagged(dated(document, "2021-03-01"), tagger)
            seconds = time.perf_counter() - started
            print(
                f"{words:8,} words {seconds:.2f} s, {words / seconds:7,.0f} a second"
                * (words > 100),
                end="",
            )
        print()
    started = time.perf_counter()
    command = [sys.executable, "-m", "tempre_cli", "times", "-", "--date", "2021-03-01"]
    subprocess.run(command, input=PARAGRAPH.encode(), check=True, capture_output=True)
    print(f"The whole command on a paragraph: {time.perf_counter() - started:.2f} s")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1)
@click.option("--errors", is_flag=True, help="List the mistakes. Keep Platinum's unseen.")
def main(parts, errors):
    logging.disable(logging.WARNING)
    for part in parts or ("timebank", "aquaint", "platinum", "speed"):
        if part == "speed":
            speed()
            continue
        both = tagged_corpus(Path(os.environ["TEMPRE_DATA"], "tempeval3", part))
        for gold, system in both if errors else ():
            show_errors(gold, system)
        print(part, {name: round(value, 1) for name, value in time_scores(both).items()})


if __name__ == "__main__":
    main()
