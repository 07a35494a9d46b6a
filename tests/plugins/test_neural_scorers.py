import io
import os
import zipfile

import numpy as np
import pytest
import torch

import tempre
from support import QUICK, TINY_ENCODER, python, serving
from tempre import Document, Mention, Pair
from tempre.runs.plan import TrainingPlan
from tempre_plugins.scorers.bilstm import frozen_encoder
from tempre_plugins.scorers.bilstm.network import BiLSTM
from tempre_plugins.scorers.bilstm.word_vectors import read_table
from tempre_plugins.scorers.pretrained import Passage, Pretrained

CPU = torch.device("cpu")
TRANSFORMER = {"scorer.encoder": TINY_ENCODER, "train.detect_events": False}
VECTORS = "the 1 0\nstorm 0 2\nZebra 3 1\n"


def passage(text):
    document = Document("d", text)
    return Passage.of(document, range(len(document.tokens)))


def encoder(layer=-1, dtype=torch.float32, name=TINY_ENCODER):
    return frozen_encoder.FrozenEncoder(Pretrained.find(name), layer, dtype, CPU)


def untrained(scorer, settings):
    job = TrainingPlan.of(scorer, settings={**settings, "train.epochs": 0})
    job.scorer.fit(job.context)
    return job.scorer


def test_the_padded_bilstm_equals_torchs_on_each_sequence_alone():
    ours, theirs = BiLSTM(3, 4), torch.nn.LSTM(3, 4, bidirectional=True)
    backward = {f"{name}_reverse": value for name, value in ours.leftward.state_dict().items()}
    theirs.load_state_dict({**ours.rightward.state_dict(), **backward})
    inputs, lengths = torch.randn(3, 5, 3), torch.tensor([5, 1, 3])
    for row, length, states in zip(inputs, lengths, ours(inputs, lengths), strict=True):
        assert torch.allclose(states[:length], theirs(row[:length])[0], atol=1e-6)


def test_a_word_gets_its_first_piece_as_the_bare_encoder_computes_it():
    text = "The snowploughs  stalled\nagain."
    pretrained = Pretrained.find(TINY_ENCODER)
    inputs = pretrained.tokenizer(text, return_tensors="pt")
    states = pretrained.model().eval()(**inputs).last_hidden_state[0]
    firsts = [inputs.word_to_tokens(word).start for word in range(5)]
    vectors, _ = encoder().vectors([passage(text), passage("A longer one shares the batch.")], None)
    assert torch.allclose(vectors, states[firsts], atol=1e-4)


@pytest.mark.parametrize(
    ("name", "layer", "layers_kept"),
    [
        (TINY_ENCODER, 1, 1),
        (TINY_ENCODER, 0, 2),
        (TINY_ENCODER, -2, 2),
        ("FacebookAI/roberta-base", 10, 10),
    ],
)
def test_leaving_out_the_unread_layers_changes_no_state(name, layer, layers_kept):
    frozen = encoder(layer, name=name)
    inputs = frozen.pretrained.tokenizer("The snowploughs stalled again.", return_tensors="pt")
    whole = frozen.pretrained.model().eval()(**inputs, output_hidden_states=True).hidden_states
    [ids] = inputs["input_ids"].tolist()
    assert torch.allclose(frozen.forward([ids], len(ids)), whole[layer], atol=1e-4)
    model = frozen_encoder._model(frozen.pretrained, layer, frozen.dtype, CPU)
    assert len(model.encoder.layer) == layers_kept


@pytest.mark.parametrize("name", [TINY_ENCODER, "FacebookAI/roberta-base"])
def test_a_passage_past_the_limit_loses_no_word(name):
    words = ["storm", "closed", "roads", "after", "rain", "fell", "today"] * 200
    pretrained = Pretrained.find(name)
    pieces = pretrained.cut(passage(" ".join(words)))
    assert len(pieces.ids) > 2 and max(map(len, pieces.ids)) <= 512
    found = [pieces.ids[i][place] for i, place in zip(pieces.inputs, pieces.places, strict=True)]
    assert [
        word.strip() for word in pretrained.tokenizer.batch_decode([[i] for i in found])
    ] == words


def test_the_cache_is_keyed_by_layer_precision_and_text_and_survives_damage(tmp_path, monkeypatch):
    passages = [passage("It rained."), passage("It snowed.")]
    first = encoder().vectors(passages, tmp_path)
    encoder(layer=1).vectors(passages, tmp_path)
    encoder(dtype=torch.bfloat16).vectors(passages, tmp_path)
    entries = list(tmp_path.rglob("*.safetensors"))
    assert len(entries) == 6
    with monkeypatch.context() as patch:
        patch.setattr(frozen_encoder, "_model", None)
        assert all(map(torch.equal, encoder().vectors(passages, tmp_path), first))
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:100])
    assert all(map(torch.equal, encoder().vectors(passages, tmp_path), first))


def test_an_encoder_in_a_folder_is_pinned_by_its_content(tmp_path):
    folder, pretrained = tmp_path / "encoder", Pretrained.find(TINY_ENCODER)
    pretrained.model().save_pretrained(folder)
    pretrained.tokenizer.save_pretrained(folder)
    settings = {**QUICK, "scorer.encoder": str(folder), "train.detect_events": False}
    run = tempre.train(settings={**settings, "train.epochs": 1}, out=tmp_path / "run")
    moved = {"scorer.encoder": str(folder.rename(tmp_path / "moved"))}
    assert tempre.load_run(run.path, settings=moved).evaluate() == run.metrics["test"]
    (tmp_path / "moved/config.json").write_text("{}")
    Pretrained.find.cache_clear()
    with pytest.raises(tempre.TempreError, match="has changed since"):
        tempre.load_run(run.path, settings=moved).evaluate()


def test_sharing_windows_changes_no_score():
    documents = [d.with_pairs(d.pairs_of()) for d in tempre.load_data("sample").splits["test"]]
    shared, apart = (
        untrained("bert-bilstm", {**QUICK, "scorer.share_windows": share}).score(
            documents, "temporal"
        )
        for share in (True, False)
    )
    assert shared == pytest.approx(apart, abs=1e-6)


@pytest.mark.parametrize("features", [True, False])
def test_tense_matters_only_with_linguistic_features(features):
    scorer = untrained("bert-bilstm", {**QUICK, "scorer.features": features})
    documents = [
        Document(
            "d",
            "Go, run.",
            [Mention("a", 0, 2, {"tense": t}), Mention("b", 4, 7)],
            [Pair("a", "b")],
        )
        for t in ("PAST", "FUTURE")
    ]
    assert np.allclose(*scorer.score(documents, "temporal")) != features


@pytest.mark.parametrize(
    ("scorer", "settings"), [("bert-bilstm", QUICK), ("transformer", TRANSFORMER)]
)
def test_distant_pairs_and_endless_sentences_are_scored(scorer, settings):
    text = "It rained. " * 30 + "Then " + "very " * 1200 + "many roads closed."
    starts = [*range(3, 330, 11), len(text) - 7]
    events = [Mention(f"e{n}", start, start + 6) for n, start in enumerate(starts)]
    pairs = [Pair("e0", event.id) for event in events[1:]] + [Pair("e30", "e29")]
    scores = untrained(scorer, settings).score([Document("d", text, events, pairs)], "temporal")
    assert scores.sum(axis=1) == pytest.approx(np.ones(len(pairs)), abs=1e-5)


def test_the_transformer_is_symmetric_tunes_its_upper_layers_and_reloads(tmp_path):
    settings = {**TRANSFORMER, "train.epochs": 2, "train.learning_rate": 5e-4}
    run = tempre.train("transformer", constraints="sym", settings=settings, out=tmp_path / "run")
    assert run.record["history"]["stage_two"]["decodes"] > 0
    local = run.metrics["test"]["local"]
    assert local["violations"] == 0
    assert local["f1"] > 100 * local["labels"]["BEFORE"]["pairs"] / local["pairs"]
    before, after = Pretrained.find(TINY_ENCODER).model(), run.scorer.module.encoder
    unchanged = [
        torch.equal(old.output.dense.weight, new.output.dense.weight)
        for old, new in zip(before.encoder.layer, after.encoder.layer, strict=True)
    ]
    assert unchanged == [True, False]
    assert tempre.load_run(run.path).evaluate() == run.metrics["test"]


def test_tdd_autos_largest_document_trains_and_decodes(corpora):
    data = tempre.load_data("tdd-auto")
    largest = max(data.splits["train"], key=lambda document: len(document.pairs))
    alone = tempre.Dataset("largest", data.scheme, {"train": [largest], "test": [largest]})
    settings = {**TRANSFORMER, "train.epochs": 2, "decoder.time_limit": 1}
    measured = tempre.train("transformer", data=alone, settings=settings).metrics["test"]["global"]
    assert (measured["pairs"], measured["violations"]) == (11915, 0)


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        VECTORS.encode(),
        ("3 2\n" + VECTORS.replace("\n", " \n")).encode(),
        VECTORS.replace(" ", "\t").replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        zipped({"any.txt": VECTORS}),
        zipped({"glove.6B.50d.txt": "other 9\n", "glove.6B.300d.txt": VECTORS}),
    ],
    ids=["glove", "word2vec", "resaved", "zip", "glove-zip"],
)
def test_vector_files(tmp_path, content):
    (tmp_path / "vectors").write_bytes(content)
    table = read_table(tmp_path / "vectors", None)
    found = table.look_up(["Storm", "Zebra", "unheard"]).numpy()
    assert found == pytest.approx(np.array([[0, 2], [3, 1], [4 / 3, 1]]), abs=0.01)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a 1 2\nb 1\n", "line 2"),
        (b"a 1 2\nb 1 2 3\n", "line 2"),
        (b"a 1 2\nb nan 2\n", "line 2"),
        (b"a,1,2\n", "line 1"),
        (b"\n", "no vectors"),
        (b"2 2\n\xff\xfe", "UTF-8 text"),
        (zipped({"a.txt": "", "b.txt": ""}), "scorer.member to one of: a.txt, b.txt"),
    ],
    ids=range(7),
)
def test_bad_vector_files(tmp_path, content, message):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(tempre.TempreError, match=message):
        read_table(tmp_path / "vectors", None)


def test_a_glove_run_keeps_vectors_that_training_never_saw(tmp_path, monkeypatch):
    (tmp_path / "vectors.txt").write_text(VECTORS)
    monkeypatch.setenv("TEMPRE_GLOVE", str(tmp_path / "vectors.txt"))
    settings = {"train.epochs": 1, "train.ssvm_epochs": 0, "train.detect_events": False}
    run = tempre.train("glove-bilstm", settings=settings, out=tmp_path / "run")
    (tmp_path / "vectors.txt").unlink()
    loaded = tempre.load_run(run.path)
    assert loaded("A <e>storm</e> <e>scattered</e> the Zebra.").relations
    assert loaded.scorer.table.look_up(["Zebra"]).tolist() == [[3, 1]]
    assert loaded.evaluate() == run.metrics["test"]


def test_glove_is_downloaded_from_the_hub_by_default(tmp_path):
    archive = zipped({"glove.6B.50d.txt": "other 9\n", "glove.6B.300d.txt": VECTORS})

    def answer(path):
        if path == "/stanfordnlp/glove/resolve/main/glove.6B.zip":
            return archive, {"X-Repo-Commit": "a" * 40, "ETag": '"b0"'}
        return None

    script = """
import tempre
scorer = tempre.load_plugin("scorer", "glove-bilstm")
scorer.prepare()
print(scorer.table.look_up(["storm"]).tolist())
"""
    with serving(answer) as address:
        own = {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path), "TEMPRE_GLOVE": ""}
        assert python("-c", script, env={**os.environ, **own}) == "[[0.0, 2.0]]\n"
