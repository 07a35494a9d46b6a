"""Studies whose cells have a reader, and what each step after the reading adds."""

import pytest

import tempre
from made_up_readings import bakery, write_rows
from tempre import Reading
from tempre.experiments.reading_steps import Steps
from tempre.prediction.by_reader import ByReader
from tempre.temporal.inference import Inference
from word_reader import Words, installed

STUDY = """
seeds = 2
defaults.reader = "words"

[[cell]]
name = "heads"
up_to = "heads"

[[cell]]
name = "whole"
against = "heads"
"""
MEASURES = ("event_recall", "event_precision", "order", "order_of_found", "date_precision")
TEXT = "Ada left on 9 May 2020. Ben came on 2 May 2020. Cy rang two days later. Di slept."


@pytest.fixture(scope="module", autouse=True)
def words_reader(tmp_path_factory):
    with installed(tmp_path_factory.mktemp("site")):
        yield


@pytest.fixture
def data(tmp_path):
    splits = "train", "dev", "test", "test"
    rows = [bakery(id=f"bakery-{number}", split=split) for number, split in enumerate(splits)]
    for number, row in enumerate(rows):
        row["text"] += " Yes." * number
    return str(write_rows(tmp_path / "readings.jsonl", *rows))


def ablated(folder, study, data, **choices):
    (folder / "study.toml").write_text(study)
    return tempre.ablate([folder / "study.toml"], data=[data], out=folder / "out", **choices)


def test_the_last_step_has_the_figures_of_train_and_is_set_against_the_first(tmp_path, data):
    ablation = ablated(tmp_path, STUDY, data)
    heads, _, whole, _ = ablation.rows
    trained = tempre.train(reader="words", data=data).metrics["test"]["global"]["readings"]["all"]
    assert {name: round(whole[name], 1) for name in MEASURES} == {n: trained[n] for n in MEASURES}
    # This reader keeps to the text's order, which only the calendar can overrule.
    gain = whole["order_of_found"] - heads["order_of_found"]
    assert abs(gain) > 1 and whole["dev_order_of_found"] == whole["order_of_found"]
    differences = ablation.tables[1]
    [row] = (dict(zip(differences.header, row, strict=True)) for row in differences.rows)
    assert row["order of found"] == f"{gain:+.1f} [{gain:+.1f}, {gain:+.1f}]"
    assert row["event recall"] == "+0.0 [+0.0, +0.0]"
    assert f"“{'whole' if gain > 0 else 'heads'}” wins" in (tmp_path / "out/report.html").read_text(
        encoding="utf-8"
    )


def test_cells_share_a_reader_which_a_later_command_takes_up(tmp_path, data, monkeypatch):
    ablated(tmp_path, STUDY, data)
    assert len(list(tmp_path.glob("out/stage-one/*/reader/words.json"))) == 2
    monkeypatch.delattr(Words, "fit")
    more = ablated(tmp_path, f'{STUDY}\n[[cell]]\nname = "order"\nup_to = "order"', data)
    assert [row["status"] for row in more.rows] == ["done"] * 6


def test_set_reaches_the_readers_options(tmp_path, data):
    ablated(tmp_path, STUDY, data, seeds=1)
    ablated(tmp_path, STUDY, data, seeds=1, settings={"reader.sure": 0.6})
    assert len(list(tmp_path.glob("out/stage-one/*"))) == 2
    with pytest.raises(tempre.TempreError, match=r"No cell has the option 'scorer\.hidden'"):
        ablated(tmp_path, STUDY, data, settings={"scorer.hidden": 8})


@pytest.mark.parametrize(
    ("keys", "corpus", "message"),
    [
        ('up_to = "order"', None, "up_to is for a cell with a reader"),
        ('reader = "words"\nup_to = "all"', None, "'heads', 'order', 'calendar' or 'pointers'"),
        ('reader = "words"\nscorer = "svm"', None, "a reader needs no scorer"),
        ('reader = "words"\ncrossval = {}', None, "a reader needs no scorer"),
        ('reader = { name = "words", shure = 1 }', None, r"reader\.sure"),
        ('reader = "words"', "sample", "measured on readings"),
    ],
)
def test_a_cell_that_cannot_run_is_named_before_any_work(tmp_path, data, keys, corpus, message):
    with pytest.raises(tempre.TempreError, match=message):
        ablated(tmp_path, f'[[cell]]\nname = "odd"\n{keys}', corpus or data)
    assert not (tmp_path / "out").exists()


def rows_up_to(step, order, whens, origin=None):
    def span(words):
        return TEXT.index(words), TEXT.index(words) + len(words)

    names = "left", "came", "rang", "slept"
    events = [Reading.Event(name, *span(name), when=whens.get(name, {})) for name in names]
    times = [Reading.Time("t1", *span("9 May 2020")), Reading.Time("t2", *span("2 May 2020"))]
    times.append(Reading.Time("t3", *span("two days later"), origin or {}))
    pipeline = ByReader(
        reader=Words(),
        inference=Inference.build("search", "sym,timeline", {}, []),
        scheme=tempre.START_POINTS,
        tagger=tempre.load_plugin("tagger", "english-rules"),
    )
    steps = Steps(pipeline, tempre.Document("four", TEXT), Reading(events, times, order))
    return {row.id: (row.earliest, row.latest) for row in steps.rows(step)}


def test_votes_can_go_against_an_order_that_decoding_keeps():
    order = {("left", "came"): 0.6, ("came", "rang"): 1.0, ("came", "slept"): 1.0}
    order |= {("left", "rang"): 0.55, ("left", "slept"): 0.55, ("rang", "left"): 0.4}
    assert [*rows_up_to("heads", order, {})][:2] == ["came", "left"]
    assert [*rows_up_to("order", order, {})][:2] == ["left", "came"]


def test_only_the_calendar_lets_dates_order_events_and_follows_an_origin():
    order = {("left", "came"): 0.8}
    whens = {"left": {"t1": 0.3, "~t1": 0.3}, "came": {"t2": 1.0}, "rang": {"t3": 1.0}}
    before, after = (rows_up_to(step, order, whens, {"t1": 1.0}) for step in ("order", "calendar"))
    assert before["left"] == after["left"] == ("2020-05-09",) * 2
    assert [*before].index("left") < [*before].index("came")
    assert [*after].index("came") < [*after].index("left")
    assert (before["rang"][0], after["rang"][0]) == ("2020-05-04", "2020-05-11")


def test_only_the_last_step_adds_up_pointers_that_lead_to_one_day():
    whens = {"came": {"t2": 1.0}, "rang": {"t3": 1.0}}
    origin = {"t2": 0.4, "came": 0.35}
    assert rows_up_to("calendar", {}, whens, origin)["rang"][1] is None
    assert rows_up_to("pointers", {}, whens, origin)["rang"] == ("2020-05-04",) * 2
