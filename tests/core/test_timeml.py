"""Reading, writing and scoring TimeML. Each quirk of the public corpora has a synthetic case."""

import re
import xml.dom.minidom
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tempre
from tempre import Document, Mention, Pair, TempreError
from tempre.data.formats import timeml
from tempre.data.formats.timeml_writing import timeml_text

STORY = """<?xml version="1.0" ?>
<TimeML>
<DOCID>another-name</DOCID>
<DCT><TIMEX3 tid="t0" value="2031-05-04" functionInDocument="CREATION_TIME">May 4</TIMEX3></DCT>
<TEXT>The mill <EVENT eid="e1" class="OCCURRENCE">closed</EVENT> in
<TIMEX3 tid="t1" value="2030">2030</TIMEX3>, <EVENT eid="e2">burned</EVENT> and
<EVENT eid="e3">fell</EVENT>.</TEXT>
<MAKEINSTANCE eventID="e1" eiid="ei2" tense="PAST"/>
<MAKEINSTANCE eventID="e2" eiid="ei3"/>
<MAKEINSTANCE eventID="e3" eiid="ei1"/>
<TLINK eventInstanceID="ei2" relatedToEventInstance="ei3" relType="BEFORE"/>
<TLINK eventInstanceID="ei3" relatedToEventInstance="ei1" relType="BEFORE"/>
<TLINK timeID="t1" relatedToTime="t0" relType="BEFORE"/>
</TimeML>
"""


def parsed(content):
    return timeml._parsed(content, "story", "story.tml").document


def body(text, after="", before=""):
    return parsed(f"<TimeML>{before}<TEXT>{text}</TEXT>{after}</TimeML>".encode())


def words(document):
    return {event.id: document.event_text(event.id) for event in document.events}


def test_links_go_through_instances_whose_numbers_differ_from_the_events():
    document = parsed(STORY)
    assert document.id == "story"
    assert document.text == "The mill closed in\n2030, burned and\nfell."
    assert document.event("e1").attributes == {
        "class": "OCCURRENCE",
        "eiid": "ei2",
        "tense": "PAST",
    }
    assert [(t.id, t.start, t.end) for t in document.times] == [("t0", 0, 0), ("t1", 19, 23)]
    ends = [("e1", "e2"), ("e2", "e3"), ("t1", "t0")]
    assert list(document.links) == [Pair(*each, "BEFORE") for each in ends]


@pytest.mark.parametrize(
    "content",
    [
        STORY.encode("utf-8-sig"),
        ("\n\n" + STORY).encode("utf-8-sig"),
        STORY.encode("utf-16"),
        STORY.replace("\n", "\r\n").encode(),
        STORY.replace("\n", "\r").encode(),
        STORY.replace("BEFORE", " before").encode(),
        STORY.replace("TLINK", "tlink").encode(),
        STORY.replace('"', "'").encode(),
        STORY.replace("<TimeML>", '<TimeML xmlns="urn:timeml">').encode(),
        STORY.replace("<TimeML>", '<!DOCTYPE TimeML SYSTEM "absent.dtd"><TimeML>').encode(),
        STORY.replace("The mill", "The<!-- ? --><![CDATA[ mill]]>").encode(),
    ],
    ids=range(11),
)
def test_other_ways_of_saving_give_the_same_document(content):
    assert parsed(content) == parsed(STORY)


@pytest.mark.parametrize(
    ("marked", "text", "word"),
    [
        ("¥5, “é” 🌧 [fell]", "¥5, “é” 🌧 fell", "fell"),
        ("&amp;Cx1f; [fell]", "&Cx1f; fell", "fell"),
        ("R&amp;D [fell]", "R&D fell", "fell"),
        ("[Operation\nThaw] began", "Operation\nThaw began", "Operation\nThaw"),
        ("So[ taking] it", "So taking it", "taking"),
        ("an anti-[merger] law", "an anti-merger law", "merger"),
        ("a [stand-off].", "a stand-off.", "stand-off"),
        ("it['s] late", "it's late", "'s"),
        ("C[$4.1] more", "C$4.1 more", "$4.1"),
        ("It wo n't [open]", "It wo n't open", "open"),
        ("<s>It <ENAMEX>[fell]</ENAMEX></s>", "It fell", "fell"),
    ],
)
def test_offsets_index_the_decoded_text(marked, text, word):
    document = body(marked.replace("[", '<EVENT eid="e1">').replace("]", "</EVENT>"))
    assert (document.text, words(document)) == (text, {"e1": word})
    assert document.tokens[document.token_of("e1")].start == document.event("e1").start


def test_lines_are_not_sentences():
    document = body('It <EVENT eid="e1">rose</EVENT>. It\nthen <EVENT eid="e2">fell</EVENT>.')
    assert len(document.sentences) == 2
    assert (document.sentence_of("e1"), document.sentence_of("e2")) == (0, 1)


def test_a_file_without_text_element_or_docid_is_read_whole():
    document = parsed(
        '<TimeML>HEAD <TIMEX3 tid="t82" functionInDocument="CREATION_TIME">1/8</TIMEX3>\n'
        'It <EVENT eid="e1">fell</EVENT>.</TimeML>'
    )
    assert (document.text, words(document)) == ("HEAD 1/8\nIt fell.", {"e1": "fell"})
    assert [time.id for time in document.times] == ["t82"]


def test_events_outside_the_text_element_are_kept():
    header = '<TITLE>Unread</TITLE><EXTRAINFO>Mill <EVENT eid="e9">shuts</EVENT> </EXTRAINFO>'
    document = body('It <EVENT eid="e1">fell</EVENT>.', before=header)
    assert (document.text, words(document)) == (
        "Mill shuts It fell.",
        {"e9": "shuts", "e1": "fell"},
    )


TWO_INSTANCES = (
    'It <EVENT eid="e1" class="STATE">rang</EVENT> and <EVENT eid="e2">fell</EVENT>',
    '<MAKEINSTANCE eventID="e1" eiid="ei5" pos="PREP" polarity="NEG"/>'
    '<MAKEINSTANCE eventID="e1" eiid="ei6" pos="UNKNOWN"/>'
    '<TLINK eventInstanceID="ei5" relatedToEventInstance="ei6" relType="BEFORE"/>',
)


def test_an_event_may_have_two_instances_or_none_and_attributes_stay_as_written():
    document = body(*TWO_INSTANCES)
    assert words(document) == {"e1": "rang", "ei6": "rang", "e2": "fell"}
    assert [event.attributes.get("pos") for event in document.events] == ["PREP", "UNKNOWN", None]
    assert document.links == (Pair("e1", "ei6", "BEFORE"),)


def test_self_links_and_links_to_missing_times_are_left_for_the_caller():
    document = parsed(STORY.replace('"t0" relT', '"t20" relT').replace('ce="ei3"', 'ce="ei2"'))
    assert {Pair("e1", "e1", "BEFORE"), Pair("t1", "t20", "BEFORE")} < set(document.links)


def test_a_clink_runs_from_cause_to_effect_and_is_listed_in_text_order():
    clink = '<CLINK eventInstanceID="{}" relatedToEventInstance="{}"/>'
    clinks = clink.format("ei2", "ei3") + clink.format("ei1", "ei3")
    links = parsed(STORY.replace("</TimeML>", f"{clinks}</TimeML>")).links
    assert links[3:] == (
        Pair("e1", "e2", "CAUSES", "causal"),
        Pair("e2", "e3", "CAUSED_BY", "causal"),
    )


def test_an_empty_file_is_an_empty_document(caplog):
    assert parsed(b"\xef\xbb\xbf\r\n") == Document("story", "")
    assert "story.tml is empty" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n\n" + STORY.replace("The mill", "R&D"), "line 7: not well-formed.*&amp;"),
        (STORY.replace("mill", "café").encode("cp1252"), "line 5.*UTF-8"),
        (STORY.replace('"1.0"', '"1.0" encoding="shift_jis"').encode(), "UTF-8"),
        (STORY.replace('"1.0"', '"1.0" encoding="none"').encode(), "UTF-8"),
        (STORY[:200], "not well-formed"),
        ("<html/>", "not TimeML"),
        (STORY.replace(' eid="e1"', ""), '<EVENT class="OCCURRENCE"> lacks its eid'),
        (STORY.replace('"t0" relType="BEFORE"', '"t0"'), 'timeID="t1".* lacks its relType'),
        (STORY.replace('eid="e2"', 'eid="e1"'), "two events have the id e1"),
        (STORY.replace('eiid="ei3"', 'eiid="ei2"'), "two MAKEINSTANCE elements have the eiid ei2"),
        (STORY.replace("burned", " "), "the event e2 has no words"),
        (STORY.replace("<TimeML>", '<TimeML tempre="{">'), "tempre of <TIMEML> is damaged"),
        (STORY.replace("<TimeML>", "<TimeML tempre='{\"format\": 2}'>"), "Upgrade tempre"),
        (f"<TimeML>{'<s>' * 5000}{'</s>' * 5000}</TimeML>", "too deeply"),
    ],
    ids=range(14),
)
def test_bad_files_are_refused_by_name_and_cause(content, message):
    with pytest.raises(TempreError, match=rf"story\.tml.*{message}"):
        parsed(content)


def test_entities_are_refused_and_read_no_file(tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("private")
    for entity in (f'SYSTEM "{other.as_uri()}"', '"words"'):
        with pytest.raises(TempreError, match="declares XML entities"):
            parsed(f"<!DOCTYPE TimeML [<!ENTITY x {entity}>]><TimeML>&x;</TimeML>")


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "large.tml").open("wb") as file:
        file.truncate(timeml.MOST_BYTES + 1)
    with pytest.raises(TempreError, match="over the limit of 50,000,000"):
        tempre.read_timeml(tmp_path / "large.tml")


PIECES = ["a", "é", "🌧", " ", "\r\n", "\r", "\n", "\t", "<", "&amp;", "]]>", '"', "'", "</EVENT>"]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
names = st.sampled_from(["class", "tense", "eid", "tid", "eventID", "tempre", "xmlns", "a b", "é"])


@st.composite
def documents(draw):
    text = draw(texts) + "x" + draw(texts)
    offsets = st.integers(0, len(text))
    spans = draw(st.lists(st.tuples(offsets, offsets).map(sorted), max_size=7))
    ids = draw(st.permutations(["e1", "1", "ei1", "e2", "a <b>", 'q"', "é"]))
    events, times = [], []
    for name, (start, end) in zip(ids, spans, strict=False):
        attributes = draw(st.dictionaries(names, texts | st.just("\x00"), max_size=2))
        if text[start:end].strip() and draw(st.integers(0, 3)):
            events.append(Mention(name, start, end, attributes))
        else:
            times.append(Mention(name, *((start, end) if start < end else (0, 0)), attributes))
    ends = st.sampled_from(ids[: len(spans)])
    links = st.builds(Pair, ends, ends, st.sampled_from(tempre.TIMEML.labels())) | st.builds(
        Pair, ends, ends, st.sampled_from(["CAUSES", "CAUSED_BY"]), st.just("causal")
    )
    drawn = tuple(draw(st.lists(links, max_size=4))) if spans else ()
    starts = draw(st.none() | st.tuples(offsets))
    return Document("story", text, events, (), times, drawn, starts)


def comparable(document):
    def by_id(mentions):
        return {m.id: (m.start, m.end, {**m.attributes, "eiid": ""}) for m in mentions}

    return replace(document, events=(), times=()), by_id(document.events), by_id(document.times)


@given(documents())
def test_what_is_written_is_read_back(document):
    written = timeml_text(document, document.links).encode()
    assert comparable(parsed(written)) == comparable(document)
    dom = xml.dom.minidom.parseString(written)
    assert len(dom.getElementsByTagName("EVENT")) == len(document.events)


def test_a_second_instance_is_written_as_one():
    document = body(*TWO_INSTANCES)
    written = timeml_text(document, document.links)
    assert written.count("<EVENT") == 2
    assert comparable(parsed(written)) == comparable(document)


def test_tlinks_are_found_as_the_tempeval_scorer_finds_them():
    """By a pattern over the raw file, with values in double quotes and events by their eiid."""
    document = parsed(STORY.replace(".</TEXT>", ' &lt;TLINK relType="AFTER"/></TEXT>'))
    written = timeml_text(document, document.links[1:])
    tags = re.findall("<TLINK[^>]*>", written)
    assert [dict(re.findall(r'(\w+)="([^"]*)"', tag)) for tag in tags] == [
        {
            "lid": "l1",
            "eventInstanceID": "ei3",
            "relatedToEventInstance": "ei1",
            "relType": "BEFORE",
        },
        {"lid": "l2", "timeID": "t1", "relatedToTime": "t0", "relType": "BEFORE"},
    ]
    assert '<DCT><TIMEX3 tid="t0" value="2031-05-04"' in written


def test_characters_that_xml_cannot_hold_are_replaced_in_place_and_reported(caplog):
    document = Document("story", "a\x00\x0c\ufffe fell", [Mention("e1", 5, 9)])
    again = parsed(timeml_text(document, []))
    assert (again.text, words(again)) == ("a\ufffd \ufffd fell", {"e1": "fell"})
    assert "offsets 1, 2, 3" in caplog.text


def test_stored_sentence_starts_do_not_outlive_an_edit_of_the_text(caplog):
    written = timeml_text(Document("story", "One two", sentence_starts=(4,)), [])
    assert parsed(written).sentence_starts == (4,)
    assert parsed(written.replace("One", "Twenty")).sentence_starts is None
    assert "was edited" in caplog.text


@pytest.fixture
def folders(tmp_path):
    for name in ("gold", "system"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.tml").write_text(STORY)
    return tmp_path / "gold", tmp_path / "system"


def test_scores_count_links_and_missing_files(folders, caplog):
    gold, system = folders
    (system / "a.tml").write_text(STORY.replace('"t0" relType="BEFORE"', '"t0" relType="NONE"'))
    (gold / "b.tml").write_text(STORY)
    (system / "c.tml").write_text(STORY)
    expected = {"precision": 100, "recall": 100 * 2 / 6, "f1": 50}
    assert tempre.score_timeml(gold, system) == pytest.approx(expected)
    assert "count as missed: b" in caplog.text
    assert "not scored: c" in caplog.text


def test_scoring_warns_of_events_that_have_the_same_id_and_other_words(folders, caplog):
    gold, system = folders
    tempre.score_timeml(gold, system)
    assert not caplog.text
    (system / "a.tml").write_text(STORY.replace("burned", "flooded"))
    tempre.score_timeml(gold, system)
    assert "e2" in caplog.text


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "holds no .tml"),
        ({"b.tml": STORY}, "Name them alike"),
        ({"a.tml": STORY, "a.xml": STORY}, "shares its name"),
        ({"a.tml": STORY[:99]}, "a.tml, line 4: not well-formed"),
        ({"a.tml": STORY.replace("BEFORE", "BEFOR")}, "Did you mean 'BEFORE'"),
    ],
)
def test_score_names_what_is_wrong(cli, folders, files, message):
    gold, system = folders
    (system / "a.tml").unlink()
    for name, content in files.items():
        (system / name).write_text(content)
    assert message in cli("score", gold, system, fails=True).stderr


def test_score_names_an_absent_path(cli, folders):
    assert "absent does not exist" in cli("score", folders[0], "absent", fails=True).stderr
