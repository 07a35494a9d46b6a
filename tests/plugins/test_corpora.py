import json
import shutil
from collections import Counter

import pytest

import tempre
from support import serving
from tempre.data.overlap import duplicate_groups
from tempre_plugins.corpora.files import sources


def every_document(name):
    return [document for split in tempre.load_data(name).splits.values() for document in split]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("tbdense", {"train": (22, 4032), "dev": (5, 629), "test": (9, 1427)}),
        ("matres-36", {"train": (22, 1098), "dev": (5, 229), "test": (9, 310)}),
        ("matres", {"train": (229, 11695), "dev": (26, 1041), "test": (20, 837)}),
        ("tcr-25", {"test": (25, 2660)}),
        ("tdd-man", {"train": (21, 3989), "dev": (4, 650), "test": (9, 1500)}),
        ("tdd-auto", {"train": (22, 32607), "dev": (5, 1435), "test": (9, 4258)}),
    ],
)
def test_counts(cli, corpora, name, expected):
    stats = json.loads(cli("data", "stats", name, "--json").stdout)
    assert {split: (s["documents"], s["pairs"]) for split, s in stats.items()} == expected


def test_tcr_with_vague_filled_in(corpora):
    stats = tempre.load_data("tcr").stats()
    totals = {split: own["pairs"] + own["causal_pairs"] for split, own in stats.items()}
    assert (totals["train"] + totals["dev"], totals["test"]) == (1992, 1014)
    assert (stats["dev"]["documents"], stats["test"]["labels"]["VAGUE"]) == (4, 74)


def test_matres_rows_resolve_to_the_verbs_that_they_name(corpora, caplog):
    ours = Counter(
        (d.id, d.event_text(pair.source), d.event_text(pair.target))
        for d in every_document("matres")
        for pair in d.pairs
    )
    lines = (
        line for path in corpora.glob("matres/*.txt") for line in path.read_text().splitlines()
    )
    theirs = Counter(tuple(field.strip() for field in line.split("\t")[:3]) for line in lines)
    assert not ours - theirs
    assert [row[0] for row in (theirs - ours).elements()] == ["WSJ910225-0066"] * 4
    assert "4 rows name no two events" in caplog.text and "line 4828" in caplog.text


def test_near_duplicates_are_found_and_share_a_split(corpora):
    groups = [{d.id for d in group} for group in duplicate_groups(every_document("matres"))]
    twins = [group for group in groups if len(group) > 1]
    assert sorted(map(sorted, twins)) == [
        ["APW20000107.0088", "APW20000115.0209"],
        ["APW20000216.0193", "APW20000216.0272"],
        ["XIE19990313.0031", "XIE19990313.0229"],
    ]
    dev = {document.id for document in tempre.load_data("matres").splits["dev"]}
    assert all(len(group & dev) != 1 for group in twins)


@pytest.mark.parametrize("other", ["tbdense", "tdd-man"])
def test_another_corpuss_held_out_documents_can_be_excluded_in_any_edition(corpora, other):
    kept = {
        d.id for split in tempre.load_data("matres", exclude=other).splits.values() for d in split
    }
    held_out = {d.id for split in ("dev", "test") for d in tempre.load_data(other).splits[split]}
    assert {document.id for document in every_document("matres")} - kept == held_out


def test_sentences_put_tbdense_pairs_at_most_one_apart(corpora):
    gaps = Counter(
        d.sentence_of(pair.target) - d.sentence_of(pair.source)
        for d in every_document("tbdense")
        for pair in d.pairs
    )
    assert gaps[0] == pytest.approx(2091, abs=20) and gaps[1] == pytest.approx(3997, abs=20)


def test_the_sample_is_consistent_and_has_every_label():
    stories = every_document("sample")
    assert len({story.id for story in stories}) >= 30
    labels = {pair.label for story in stories for pair in story.pairs}
    assert labels == {*tempre.INTERVALS.labels(), "CAUSES", "CAUSED_BY"}
    for story in stories:
        given = {(pair.source, pair.target): pair.label for pair in story.pairs_of()}
        for pair in story.pairs_of("causal"):
            assert given[pair.source, pair.target] == (
                "BEFORE" if pair.label == "CAUSES" else "AFTER"
            )
        assert tempre.closure(story.pairs, tempre.INTERVALS)


@pytest.fixture
def mirror(corpora, tmp_path, monkeypatch):
    """The files by their upstream path, served on loopback, and the paths that were asked for."""
    files = {
        f"/{row['repository']}/{row['commit']}/{row['path']}": (corpora / name).read_bytes()
        for name, row in sources().items()
        if name.startswith("tcr/")
    }
    asked = []

    def answer(path):
        asked.append(path)
        return (files[path], {}) if path in files else None

    with serving(answer) as address:
        monkeypatch.setenv("TEMPRE_MIRROR", address)
        monkeypatch.setenv("TEMPRE_CACHE", str(tmp_path / "cache"))
        monkeypatch.delenv("TEMPRE_DATA")
        yield files, asked


def test_a_corpus_is_downloaded_once_with_its_terms_shown(cli, mirror):
    files, asked = mirror
    assert "Terms of use" in cli("data", "stats", "tcr").stderr
    cli("data", "stats", "tcr-25")
    assert sorted(asked) == sorted(files)


def test_a_fetched_folder_works_offline(cli, mirror, tmp_path, monkeypatch):
    cli("data", "fetch", "tcr", "sample", "--to", tmp_path / "stick")
    mirror[0].clear()
    monkeypatch.setenv("TEMPRE_DATA", str(tmp_path / "stick"))
    assert json.loads(cli("data", "stats", "tcr-25", "--json").stdout)["test"]["pairs"] == 2660
    assert "tempre data fetch" in cli("data", "stats", "tbdense", fails=True).stderr


def test_a_bad_download_is_not_kept_and_the_message_points_to_fetch(cli, mirror, tmp_path):
    files, _ = mirror
    links = next(path for path in files if path.endswith("allClinks.txt"))
    files[links] += b"tampered"
    result = cli("data", "stats", "tcr", fails=True)
    assert "checksum is wrong" in result.stderr and "data fetch NAME --to DIR" in result.stderr
    assert not list(tmp_path.rglob("allClinks.txt"))
    del files[links]
    assert "Could not download" in cli("data", "stats", "tcr", fails=True).stderr


def test_label_files_survive_resaving_and_a_bad_row_is_named(cli, corpora, tmp_path, monkeypatch):
    clean = cli("data", "stats", "tcr", "--json").stdout
    shutil.copytree(corpora / "tcr", tmp_path / "tcr", copy_function=shutil.copyfile)
    monkeypatch.setenv("TEMPRE_DATA", str(tmp_path))
    path = tmp_path / "tcr/allClinks.txt"
    text = path.read_text().replace("\t", "\t\t").replace("causes", "Causes")
    path.write_bytes(text.replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    assert cli("data", "stats", "tcr", "--json").stdout == clean
    path.write_text("doc\te1\te2\tprevents\n")
    changed = cli("data", "stats", "tcr", "--set", "data.allow_changes=true", fails=True)
    assert "allClinks.txt, line 1" in changed.stderr


def test_a_cut_file_is_refused_unless_changes_are_allowed(cli, corpora, tmp_path, monkeypatch):
    shutil.copytree(corpora / "matres", tmp_path / "matres", copy_function=shutil.copyfile)
    (tmp_path / "tempeval3").symlink_to(corpora / "tempeval3")
    monkeypatch.setenv("TEMPRE_DATA", str(tmp_path))
    path = tmp_path / "matres/aquaint.txt"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:3000]))
    assert "aquaint.txt is not the published" in cli("data", "stats", "matres", fails=True).stderr
    allowed = cli("data", "stats", "matres", "--set", "data.allow_changes=true")
    assert "cannot be compared" in allowed.stderr


def test_a_cut_file_in_the_cache_is_downloaded_again(cli, mirror, tmp_path):
    clean = cli("data", "stats", "tcr").stdout
    [links] = tmp_path.rglob("allClinks.txt")
    links.write_text(links.read_text().partition("\n")[0])
    assert cli("data", "stats", "tcr").stdout == clean


def test_a_download_is_retried_and_needs_no_cache(cli, mirror, tmp_path, monkeypatch):
    files, asked = mirror
    links = next(path for path in files if path.endswith("allClinks.txt"))

    def flaky(path):
        asked.append(path)
        return (b"", {}, 503) if asked.count(path) == 1 and path == links else (files[path], {})

    (tmp_path / "cache").touch()
    with serving(flaky) as address:
        monkeypatch.setenv("TEMPRE_MIRROR", address)
        assert "without the cache" in cli("data", "stats", "tcr").stderr
    assert asked.count(links) == 2
