from collections import Counter

import pytest

import tempre
from tempre import Pair
from tempre_plugins.corpora.timebank import paired


def label_counts(dataset):
    return sum((Counter(split["labels"]) for split in dataset.stats().values()), Counter())


@pytest.fixture(scope="module")
def timebank(corpora):
    return tempre.load_data("timebank")


def test_links_become_pairs_in_text_order(caplog):
    events = [tempre.Mention(name, 2 * n, 2 * n + 1) for n, name in enumerate("abcd")]
    links = [
        Pair("b", "a", "BEFORE"),
        Pair("c", "a", "IDENTITY"),
        Pair("c", "d", "DURING"),
        Pair("a", "b", "AFTER"),
        Pair("d", "d", "BEFORE"),
        Pair("a", "t0", "DURING"),
    ]
    [document] = paired([tempre.Document("x", "a b c d", events, links=links)])
    assert document.pairs == (
        Pair("a", "b", "AFTER"),
        Pair("a", "c", "SIMULTANEOUS"),
        Pair("c", "d", "IS_INCLUDED"),
    )
    assert {Pair("a", "t0", "IS_INCLUDED"), Pair("c", "a", "SIMULTANEOUS")} < set(document.links)
    assert "itself, and are left out: x d" in caplog.text
    assert "first link counts: x a b" in caplog.text


def test_an_emptied_file_is_refused():
    with pytest.raises(tempre.TempreError, match="wsj_0006 has no events"):
        paired([tempre.Document("wsj_0006", "")])


def test_timebank_has_its_links_less_self_links_and_repeats(timebank):
    documents = [document for split in timebank.splits.values() for document in split]
    assert len(documents) == 183
    assert label_counts(timebank).total() == 3481 - 24 - 4
    assert all(
        d.event(p.source).start <= d.event(p.target).start for d in documents for p in d.pairs
    )


def test_closure_of_timebank(timebank, caplog):
    counts = label_counts(tempre.load_data(timebank, closure=True))
    assert counts.total() == 7195
    assert round(100 * (counts["BEFORE"] + counts["AFTER"]) / 7195, 1) == 51.1
    for name in ("CNN19980227.2130.0067", "wsj_0505", "wsj_0762", "wsj_0786"):
        assert name in caplog.text


def test_otc_adds_aquaint_and_keeps_its_near_duplicates_together(timebank):
    otc = tempre.load_data("otc")
    added = label_counts(otc) - label_counts(timebank)
    assert (added.total(), added["BEFORE"] + added["AFTER"]) == (2752, 1990)
    split_of = {d.id: split for split, documents in otc.splits.items() for d in documents}
    assert split_of["XIE19990313.0229"] == split_of["XIE19990313.0031"]
    assert split_of["APW20000115.0209"] == split_of["APW20000107.0088"]
    assert split_of["APW20000216.0193"] == split_of["APW20000216.0272"]


def test_the_papers_protocol_has_six_labels(timebank):
    result = tempre.crossval("naive-bayes", timebank, folds=2, settings={"scorer.features": "base"})
    six = {"BEFORE", "SIMULTANEOUS", "INCLUDES", "IBEFORE", "BEGINS", "ENDS"}
    assert set(result["labels"]) == six
    assert (result["labels"]["ENDS"], result["labels"]["IBEFORE"]) == (114, 63)
    assert result["accuracy"] > result["majority"] + 10
