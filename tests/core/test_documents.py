import pytest
from hypothesis import given
from hypothesis import strategies as st

import tempre
from tempre import Document, Mention, Pair


def with_event(marked):
    start, end = marked.index("["), marked.index("]") - 1
    return Document("d", marked.replace("[", "").replace("]", ""), [Mention("e", start, end)])


@given(st.text(st.sampled_from("ab .!\"'\n\r\té😀-"), min_size=1, max_size=40), st.data())
def test_tokens_cover_the_text_and_start_where_events_do(text, data):
    starts = [index for index, character in enumerate(text) if not character.isspace()]
    chosen = data.draw(st.sets(st.sampled_from(starts), max_size=3)) if starts else ()
    document = Document("d", text, [Mention(str(start), start, start + 1) for start in chosen])
    assert "".join(text[t.start : t.end] for t in document.tokens) == "".join(text.split())
    assert [i for own in document.sentences for i in own] == list(range(len(document.tokens)))
    assert len(document.tags) == len(document.tokens)
    for event in document.events:
        assert document.tokens[document.token_of(event.id)][1:] == (event.start, event.end)
        assert document.token_of(event.id) in document.sentences[document.sentence_of(event.id)]


def test_a_blank_line_ends_a_sentence_and_a_wrapped_line_does_not():
    document = Document("d", 'A title\r\n\r\nIt rained\r\nall day. "We left," she said.')
    assert [document.tokens[own.start].text for own in document.sentences] == ["A", "It", '"']


@pytest.mark.parametrize(
    ("marked", "tense", "polarity"),
    [
        ("She [arrived] late.", "PAST", "POS"),
        ("She won\u2019t [arrive] late.", "FUTURE", "NEG"),
        ("She has never [arrived] late.", "PRESENT", "NEG"),
        ("Nothing has [arrived].", "PRESENT", "NEG"),
        ("No one had [told] her.", "PAST", "NEG"),
        ("No serious injuries were [reported].", "PAST", "NEG"),
        ("With no warning the roof [collapsed].", "PAST", "POS"),
        ("They found nothing and [stopped].", "PAST", "POS"),
        ("She wants to [leave].", "INFINITIVE", "POS"),
        ("It was not him. The [arrival] mattered.", "NONE", "POS"),
    ],
)
def test_tense_and_polarity_by_rule(marked, tense, polarity):
    document = with_event(marked)
    assert (document.tense("e"), document.polarity("e")) == (tense, polarity)


@pytest.mark.parametrize(
    ("events", "pairs", "message"),
    [
        ([Mention("a", 0, 9)], [], "no word of the text"),
        ([Mention("a", 0, 1)] * 2, [], "two events have the id a"),
        ([Mention("a", 0, 1)], [Pair("a", "b")], "b, which is no event"),
        ([Mention("a", 0, 1)], [Pair("a", "a")], "paired with itself"),
        ([Mention("a", 0, 1), Mention("b", 0, 1)], [Pair("a", "b")] * 2, "listed twice"),
    ],
)
def test_a_faulty_document_is_refused(events, pairs, message):
    with pytest.raises(tempre.TempreError, match=message):
        Document("d", "a b", events, pairs)
