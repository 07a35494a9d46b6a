import json

QUICK = ("--scorer", "svm", "--data", "sample", "--folds", 3, "--set", "scorer.without=syntax")


def test_both_protocols(cli):
    paper = json.loads(cli("crossval", *QUICK, "--json").stdout)
    fair = json.loads(cli("crossval", *QUICK, "--by", "documents", "--json").stdout)
    assert paper["pairs"] == fair["pairs"]
    assert paper["labels"]["BEFORE"] == fair["labels"]["BEFORE"] + fair["labels"]["AFTER"]
    assert fair["accuracy"] > fair["majority"] + 10
    table = cli("crossval", *QUICK, "--by", "documents", "--directed").stdout
    assert "3 folds over documents, directed" in table and f"{fair['accuracy']:.1f}" in table


def test_scorer_and_data_are_needed(cli):
    assert "Give --scorer and --data" in cli("crossval", "--data", "sample", fails=True).stderr
