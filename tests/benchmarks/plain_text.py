"""How well a run does from plain text, beside how well it does from gold events.

Usage: python tests/benchmarks/plain_text.py RUN [SPLIT]
"""

import sys

import tempre


def scores(gold, predicted):
    right = len(gold & predicted)
    shares = (len(predicted), len(gold), (len(gold) + len(predicted)) / 2)
    return [100 * right / max(share, 1) for share in shares]


def spans(documents):
    return {(d.id, event.start, event.end) for d in documents for event in d.events}


def paired_spans(documents):
    ends = ((d, name) for d in documents for p in d.pairs_of() for name in (p.source, p.target))
    return {(d.id, d.event(name).start, d.event(name).end) for d, name in ends}


def relations(documents, scheme):
    """By exact spans, in text order, so a missed or an extra pair is an error like any other."""
    found = set()
    for document in documents:
        for pair in document.pairs_of():
            source, target = document.event(pair.source), document.event(pair.target)
            label = pair.label
            if source.start > target.start and label in scheme.inverses:
                source, target, label = target, source, scheme.inverse(label)
            if not (label == scheme.vague and scheme.convention == "vague-as-none"):
                found.add((document.id, source.start, source.end, target.start, target.end, label))
    return found


def measure(run, gold):
    plain = [run(tempre.Document(document.id, document.text)).document for document in gold]
    given = [run(document).document for document in gold if document.pairs]
    wanted = relations(gold, run.scheme)
    return {
        "all events, by span": scores(spans(gold), spans(plain)),
        "paired events, by span": scores(paired_spans(gold), paired_spans(plain)),
        "relations from plain text": scores(wanted, relations(plain, run.scheme)),
        "relations from gold events and pairs": scores(wanted, relations(given, run.scheme)),
    }


def main(path, split="test"):
    run = tempre.load_run(path)
    data = run.record["data"]
    gold = tempre.load_data(data["name"], **data["options"]).split(split)
    print(f"{data['name']}, {split}: {len(gold)} documents, {run.scheme.convention}")
    print(f"{'':38}{'P':>6}{'R':>6}{'F1':>6}")
    for name, figures in measure(run, gold).items():
        print(f"{name:38}" + "".join(f"{figure:6.1f}" for figure in figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
