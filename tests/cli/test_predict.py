import csv
import io
import json
from pathlib import Path

import pytest

import tempre
from tempre.prediction import bulk

TEXT = "Zo\u00eb dropped the anchor and called for help.\nA tug arrived and towed her home.\n"


@pytest.fixture
def predict(cli, sample_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("story.txt").write_text(TEXT, encoding="utf-8")
    return lambda *arguments, **options: cli("predict", sample_run, *arguments, **options)


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def labels(row):
    return [(each["source"], each["target"], each["label"]) for each in row["relations"]]


def lines(*objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


def test_the_default_in_a_pipe_is_a_json_line_a_document(predict):
    [row] = rows(predict("story.txt"))
    assert (row["id"], row["text"]) == ("story", TEXT)
    assert [TEXT[e["start"] : e["end"]] for e in row["events"]] == [
        e["text"] for e in row["events"]
    ]
    assert row["relations"] and all(0 <= each["probability"] <= 1 for each in row["relations"])


def test_a_bom_is_no_part_of_the_text_and_crlf_is(predict):
    saved = TEXT.replace("\n", "\r\n")
    Path("windows.TXT").write_bytes(saved.encode("utf-8-sig"))
    clean, windows = rows(predict("story.txt", "windows.TXT"))
    assert windows["text"] == saved and labels(windows) == labels(clean)


@pytest.mark.parametrize("name", ["out.jsonl", "out.tml"])
def test_its_own_output_is_input_again_from_a_file_or_a_pipe(predict, name):
    [first] = rows(predict("story.txt"))
    assert f"Wrote 1 document to {name}" in predict("story.txt", "-o", name).stderr
    for again in rows(predict(name)) + rows(predict("-", stdin=Path(name).read_bytes())):
        assert (again["text"], again["events"]) == (TEXT, first["events"])
        assert labels(again) == labels(first)


def test_the_score_file_decodes_to_the_same_labels(predict, cli):
    text = tempre.load_data("sample").split("test")[0].text
    [row] = rows(predict("-", stdin=text))
    scores = predict("-", "--format", "scores", stdin=text).stdout
    decoded = cli("decode", "-", "--constraints", "sym,trans,timeline", stdin=scores)
    assert labels({"relations": rows(decoded)}) == labels(row)


def test_a_folder_is_read_in_order_and_written_a_file_a_document(predict):
    Path("in/deep").mkdir(parents=True)
    for name in ("b.txt", "deep/B.txt", ".hidden.txt", "photo.png"):
        Path("in", name).write_text(TEXT, encoding="utf-8")
    Path("in/empty.txt").touch()
    Path("in/a.jsonl").write_text(lines({"id": "../up", "text": TEXT}, {"text": ""}))
    result = predict("in", "--format", "timeml", "--out", "out")
    names = ["..%2Fup.tml", "B~2.tml", "a-2.tml", "b.tml", "empty.tml"]
    assert sorted(path.name for path in Path("out").iterdir()) == names
    assert "photo.png" in result.stderr and "so this one is B~2" in result.stderr
    table = csv.DictReader(io.StringIO(predict("in", "--format", "CSV").stdout))
    assert list(dict.fromkeys(row["doc"] for row in table)) == ["../up", "b", "B~2"]
    assert predict("in", "--format", "html").stdout.count("<article ") == 5
    assert "Give --out FOLDER" in predict("in", "--format", "timeml", fails=True).stderr


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_bad_documents_are_reported_and_the_others_finish(predict, end):
    good = json.dumps({"text": TEXT * 20}).encode()
    bad = [
        b'{"text": "cut',
        b'{"text": "caf\xe9"}',
        b'{"text": "She <e>left."}',
        b'{"body": "She left."}',
        b'{"text": "Go.", "events": [{"start": 1, "end": 50}]}',
    ]
    Path("mixed.jsonl").write_bytes(end.join([b"\xef\xbb\xbf" + good, b"", *bad, good]))
    Path("wide.txt").write_bytes(TEXT.encode("utf-16-le").replace(b"\xeb", b"e"))
    Path("latin.txt").write_bytes(TEXT.encode("latin-1"))
    Path("huge.txt").write_text("go " * 400_000)
    Path("pretty.json").write_text(json.dumps({"text": TEXT}, indent=1)[:-1])
    files = ["absent.txt", "wide.txt", "latin.txt", "huge.txt", "pretty.json"]
    result = predict("mixed.jsonl", *files, "story.txt", fails=True)
    assert [row["id"] for row in rows(result)] == ["mixed-1", "mixed-8", "story"]
    for place in (*(f"mixed.jsonl, line {n}:" for n in range(3, 8)), *files):
        assert place in result.stderr
    assert "10 documents have no result" in result.stderr


def test_an_xml_entity_reaches_no_file(predict):
    Path("secret").write_text("swordfish")
    entity = f'<!DOCTYPE TimeML [<!ENTITY x SYSTEM "{Path("secret").resolve().as_uri()}">]>'
    result = predict("-", stdin=f"{entity}<TimeML><TEXT>&x;</TEXT></TimeML>", fails=True)
    assert "declares XML entities" in result.stderr and "swordfish" not in result.output


def test_neither_an_input_nor_an_earlier_result_is_lost(predict):
    assert "is an input" in predict("story.txt", "-o", "story.txt", fails=True).stderr
    assert "is an input" in predict(".", "-o", ".", "--format", "text", fails=True).stderr
    Path("page.html").write_text("earlier")
    predict("absent.txt", "-o", "page.html", fails=True)
    assert Path("page.html").read_text() == "earlier"
    assert Path("story.txt").read_text(encoding="utf-8") == TEXT


def test_results_come_before_the_input_ends_and_errors_after(sample_run, tmp_path, monkeypatch):
    monkeypatch.setattr(bulk, "BATCH_DOCUMENTS", 2)
    first, late = tmp_path / "first.jsonl", tmp_path / "late.txt"
    first.write_text(lines({"text": TEXT}, {"text": TEXT}))
    stream = tempre.predict_files(tempre.load_run(sample_run), [first, late, tmp_path / "absent"])
    assert next(stream).id == "first-1"
    late.write_text(TEXT, encoding="utf-8")
    assert [next(stream).id, next(stream).id] == ["first-2", "late"]
    with pytest.raises(tempre.TempreError, match="1 document has no result"):
        next(stream)


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **local) as c:
        yield c.scheduler_address


def test_workers_give_the_same_results_in_order(predict, cluster, monkeypatch):
    texts = [story.text for story in tempre.load_data("sample").split("test")[:4]]
    Path("many.jsonl").write_text(lines(*({"text": text} for text in [*texts, "<e>"])))
    common = ("many.jsonl", "--window", "2", "--set", "trans.table=exact")
    alone = predict(*common, fails=True)
    assert len(rows(alone)) == 4
    # One batch for the processes, since each that gets one takes seconds to load the run.
    for size, workers in ((5, ("--jobs", "2")), (2, ("--cluster", cluster))):
        monkeypatch.setattr(bulk, "BATCH_DOCUMENTS", size)
        shared = predict(*common, *workers, fails=True)
        assert [*map(labels, rows(shared))] == [*map(labels, rows(alone))]
        assert "many.jsonl, line 5" in shared.stderr
