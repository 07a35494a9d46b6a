"""The page, in a real browser."""

import base64
import csv
import io
import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from pdfminer.high_level import extract_text
from selenium.webdriver import Keys

import tempre
from browsing import PROGRAMS, Page, chromium
from made_up_matter import (
    CHOICES,
    FLAGS,
    LETTER,
    ROWS,
    many_rows,
    serving,
    session_of,
    write_matter,
)
from made_up_predictions import HOSTILE, hostile, made_up, prediction_of
from made_up_readings import TEXT, write_rows
from tempre.data.formats.pins import listed_pins, pin_row
from tempre.text.quotes import quote_at

IN_SIGHT = """(box => node.contains(
  document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)
))(node.getClientRects()[0])"""
SELECT_WORDS = """
const piece = [...document.querySelectorAll(".text span")].find(s => /bill/.test(s.textContent));
const at = piece.textContent.indexOf("ent a bi");
getSelection().setBaseAndExtent(piece.firstChild, at, piece.firstChild, at + 8);
"""
CONTRASTS = """
const paint = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
function light(colours) {
  for (const colour of colours) { paint.fillStyle = colour; paint.fillRect(0, 0, 1, 1); }
  const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data]
    .map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
}
return [...document.querySelectorAll(":is(article, aside) :not(script, noscript, svg *)")]
  .filter((node) => [...node.childNodes].some((part) => part.nodeType === 3 && part.data.trim()))
  .map((node) => {
    const behind = [];
    for (let at = node; at; at = at.parentElement)
      behind.unshift(getComputedStyle(at).backgroundColor);
    const both = [light(behind), light([...behind, getComputedStyle(node).color])];
    return Math.max(...both) / Math.min(...both);
  });
"""


@pytest.fixture(scope="module")
def browser():
    if not all(PROGRAMS):
        pytest.skip("chromium and chromedriver are not both on the PATH")
    with chromium() as opened:
        yield opened


@pytest.fixture
def page(browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_matter()
    (opened := Page(browser, tmp_path)).screen()
    yield opened
    opened.run("try { localStorage.clear() } catch {}")
    # A script's error, or an attempt to load anything, would be logged. So is a refusal's status.
    logged = [entry["message"] for entry in browser.get_log("browser")]
    assert [message for message in logged if "status of 422" not in message] == []


def table_in(content):
    return [(row["when"], row["statement"]) for row in csv.DictReader(io.StringIO(content))]


def says(rows):
    return [statement for _, statement in rows]


def correct_in_each_way(page):
    """By the keyboard. Each is undone, and made again. It gives the rows that the page shows."""

    def checked(words, *keys, holding=None, first=lambda: None):
        before = page.rows()
        for undoes in (True, False):
            page.select(words)
            first()
            page.press(*keys, holding=holding)
            after = page.rows()
            assert after != before and page.each(".refusal") == []
            if undoes:
                page.press("z")
                assert page.rows() == before
        return after

    assert "Inspectors seized two ovens" not in says(checked("seized", Keys.DELETE))
    added = checked("drain", "a\tHe\tJuly 2024\n", first=lambda: page.run(SELECT_WORDS))
    assert ("July 2024", "He sent a bill") in added
    assert "=He sent it" in says(checked("sent a bill", "r=He\tsent it\n"))
    assert ("3 June 2024", "=He sent it") in checked("sent it", "d3rd June 2024\n")
    # Shift and Tab reach the kind of date, in which "be" is "between".
    page.select("bought")
    page.press("d2017")
    page.press(Keys.TAB, holding=Keys.SHIFT)
    page.press("be\t\t2018\n")
    assert re.fullmatch("2017 ?\u2013 ?2018", page.rows()[0][0])
    assert says(checked("Rats", "m2\n"))[1] == "Rats were seen"
    assert says(checked("Rats", Keys.UP, holding=Keys.ALT))[0] == "Rats were seen"
    assert "The closure" in says(checked("closed", "s\t\n"))
    number = says(page.rows()).index("Inspectors closed the bakery") + 1
    assert "A notice went up" not in says(checked("notice", f"g{number}\n"))
    return page.rows()


CORRECTED = {
    ("", "Rats were seen"),
    ("2017\u20132018", "She had bought"),
    ("4 March 2024 or 6 March 2024", "Inspectors closed the bakery"),
    ("", "The closure"),
    ("", "The owner did not appeal"),
    ("closure + 3 days", "She reopened"),
    ("May 2024", "A plumber mended the drain"),
    ("3 June 2024", "'=He sent it"),
    ("reopened + 1 year", "She sold the shop"),
    ("", "The buyer will expand it"),
}


def test_each_correction_in_the_served_page(page):
    with serving(session_of()) as address:
        page.browser.get(address)
        assert page.rows() == ROWS
        page.select("closed")
        page.press("d10 April 2024\n")
        assert "was 7 March 2024" in page.each(".news") and "other row" in page.one(".said").text
        assert page.each("[aria-current] .basis") == ["corrected"]
        page.press("z")
        shown = correct_in_each_way(page)
        page.one(".exports select").send_keys("CSV")
        exported = table_in(page.downloaded(".exports a", "chronology.csv"))
        assert [(when, words.lstrip("'")) for when, words in exported] == shown
        assert {*exported} == CORRECTED and exported[0][1] == "Rats were seen"

        page.select("Rats")
        page.press("d2030\n")
        assert "goes against a correction: Moved" in page.one(".edit .refusal").text
        page.browser.refresh()
        assert page.rows() == shown
        page.press("c")
        page.click(".version:nth-child(2) button")
        assert ("6 March 2024", "Inspectors closed the bakery") in page.rows()
        assert page.each(".conflict") == []
        page.click("[data-tab=relations]")
        page.browser.implicitly_wait(60)
        assert page.one(".graph .chosen").text == "closed"
        page.browser.implicitly_wait(0)


def test_each_correction_in_the_saved_page(page, cli):
    cli("chronology", "matter", *FLAGS, "--out", "made.html")
    page.browser.get(Path("made.html").resolve().as_uri())
    shown = correct_in_each_way(page)
    page.browser.refresh()
    assert page.rows() == shown
    page.downloaded(".save", "corrections.csv")
    texts = {"bakery.txt": TEXT, "letter.txt": LETTER}
    for pin in listed_pins("corrections.csv"):
        assert pin.source_spot.quote == quote_at(texts[pin.doc], pin.source_spot.span)
    assert "not applied" not in cli(*shlex.split(page.one(".command code").text)[1:]).stderr
    again = cli("chronology", "matter", *FLAGS, "--pins", "corrections.csv", "--format", "csv")
    exported = table_in(again.stdout)
    assert {*exported} == CORRECTED and exported[0][1] == "Rats were seen"
    page.browser.refresh()
    assert [when for when, _ in page.rows()] == [when for when, _ in exported]
    assert page.each(".news") == [] and page.one(".count").text == "9 corrections"


def test_a_texts_page_keeps_every_correction_and_can_lose_the_last(page, cli):
    lines = ["letter,e3,2020,after", "letter,e3,2022,before"]
    lines += ["bakery,e1,e2,before", "bakery,e2,e1,before"]
    Path("old.csv").write_text("\n".join(["doc,source,target,label", *lines]))
    flags = (*FLAGS, "--pins", "old.csv", "--format", "html")
    page.open(cli("timeline", "matter", *flags, fails=True).stdout)
    assert page.one(".count").text == "4 corrections, 2 not applied"
    page.downloaded(".save", "corrections.csv")
    saved = [
        (p.source, p.target, pin_row(p)["format"] == 1) for p in listed_pins("corrections.csv")
    ]
    assert saved == [
        *(("seen", year, False) for year in ("2020", "2022")),
        *(("e1", "e2", True), ("e2", "e1", True)),
    ]
    for _ in saved:
        page.click(".listed button")
    page.downloaded(".save", "corrections.csv")
    assert listed_pins("corrections.csv") == []


def test_dates_are_taken_as_typed_or_refused_and_never_guessed(page):
    page.open(tempre.chronology("matter", **CHOICES).render("html"))
    taken = {"2025": "2025", "0025": "0025", "mar 2025": "2025-03", "3/2025": "2025-03"}
    taken |= dict.fromkeys(
        ("14 March 2025", "March 14th, 2025", "2025-3-14", "14.03.2025", "3/14/2025"), "2025-03-14"
    )
    refused = dict.fromkeys(("25", "14 March", "3/4/2025", "29 Feb 2025", "Mud 2025", "0000", ""))
    script = "return arguments[0].map(t => { try { return parseDate(t).value } catch {} })"
    assert page.run(script, [*taken, *refused]) == [*taken.values(), *refused.values()]
    page.select("drain")
    page.press("d25\n")
    assert "no year of four digits" in page.one(".edit .refusal").text
    page.press(Keys.ESCAPE, "m1\n")
    assert "“May 2024” is not before “autumn 2019”" in page.one(".edit .refusal").text
    assert page.rows() == ROWS


@pytest.fixture
def chronology(page):
    """With a conflict, an unsure date, each basis, and an open range."""
    first, second = map(json.loads, Path("readings.jsonl").read_text().splitlines())
    second["events"][1]["when"] = {"t2": 0.6}
    write_rows(Path("readings.jsonl"), first, second)
    lines = ["letter,went,closed,merge,bakery", "letter,seen,2026/..,on,"]
    Path("pins.csv").write_text("\n".join(["doc,source,target,label,target_doc", *lines]))
    Path("matter/scan.xyz").write_text("?")
    return tempre.chronology("matter", pins="pins.csv", **CHOICES)


def test_rows_are_whole_and_lead_to_their_sources_on_any_screen(page, chronology):
    page.open(chronology.render("html"))
    assert "Not read: scan.xyz" in page.one(".warnings").text
    looks = "(style => style.color + style.fontStyle)(getComputedStyle(node))"
    assert len({*page.each(".rows .basis", looks)}) == len(page.each(".key .basis")) == 4
    for width, theme in ((390, "dark"), (1280, "light")):
        page.screen(width, theme)
        page.select("reopened")
        assert page.each(".text .chosen", IN_SIGHT) == [True]
        assert "".join(page.each(".text .quoted")).strip().startswith("She reopened three days")
        assert {"three days after", "4 March 2024"} <= {*page.each(".text .rests")}
        page.press("r")
        fits = page.each("html, .when, .what, .detail", "node.scrollWidth <= node.clientWidth")
        assert all(fits) and min(page.run(CONTRASTS)) >= 4.5
        page.press(Keys.ESCAPE, Keys.ESCAPE)


def test_rows_can_be_searched_filtered_and_gone_through(page, chronology):
    page.open(chronology.render("html"))
    for key, words in (("c", "closed"), ("u", "mended"), (Keys.DOWN, "sold")):
        page.press(key)
        assert words in page.one("[aria-current] .says").text
    for keys, count in (("/OVENS two", 2), ("/\tApril 2024\t2025", 2), ("/\t\t\tl", 3)):
        page.press(keys)
        assert len(page.rows()) == count and f"{count} of 9 rows" in page.one(".filtered").text
        page.click(".filtered button")
    page.press("/\t\t\t\tcounted")
    assert says(page.rows()) == ["She reopened", "She sold the shop"]


def test_the_axis_agrees_with_the_rows(page, chronology):
    page.open(chronology.render("html"))
    percent = "['left', 'width'].map(side => parseFloat(node.style[side]))"
    bars = dict(zip(says(page.rows()), page.each(".rows .bar", percent), strict=True))
    ends = sorted(
        (day + side, round(bars[row.statement][0] + closing * bars[row.statement][1], 1))
        for row in chronology.rows
        for closing, (day, side) in enumerate(((row.earliest, ""), (row.latest, " at midnight")))
        if row.when and day
    )
    assert [place for _, place in ends] == pytest.approx(sorted(p for _, p in ends), abs=0.11)
    assert len({place for _, place in ends}) > 7
    assert page.each("[data-basis=pinned] .track .bar", "node.className") == ["bar open-end"]
    assert "4 years later" in page.each("[data-above]", "node.dataset.above")
    page.press("/sold 2025")
    assert page.each(".tick", "[node.textContent, parseFloat(node.style.left)]") == [
        ["2025", page.each(".rows > li:not([hidden]) .bar", percent)[0][0]]
    ]


def test_a_printout_holds_every_row(page):
    write_rows(Path("readings.jsonl"), row := many_rows("long", 70))
    prediction = tempre.timeline(row["text"], **CHOICES)
    page.open(prediction.render("html"))
    page.select("Crew 3 ")
    page.click("[data-tab=relations]")
    a4 = {"paperWidth": 8.27, "paperHeight": 11.69}
    printed = base64.b64decode(page.browser.execute_cdp_cmd("Page.printToPDF", a4)["data"])
    text = extract_text(io.BytesIO(printed))
    assert text.count("\f") > 2
    text = " ".join(text.split())
    for record in prediction.event_records():
        assert text.count(record["statement"]) == 2 and record["sentence"] in text
        assert (record["date_words"] or "undated") in text


def pairs_of(prediction, relations, seen_from=None):
    lines = []
    for relation in relations:
        source, target, labels = relation.source, relation.target, (relation.label, relation.local)
        if target == seen_from:
            source, target, labels = target, source, map(prediction.scheme.inverse, labels)
        label, local = (name.lower().replace("_", " ") for name in labels)
        was = f"was {local}" if relation.changed else ""
        percent = f"{int(100 * round(relation.probability, 3) + 0.5)}%"
        words = map(prediction.event_text, (source, target))
        lines.append([next(words), label, next(words), was, percent])
    return sorted(lines)


def test_relations_and_the_graph_are_one_click_away(page):
    prediction, cells = made_up(100), "[...node.cells].map(cell => cell.textContent)"
    page.open(prediction.render("html"))
    page.click("[data-tab=relations]")
    changed = [relation for relation in prediction.relations if relation.changed]
    assert sorted(page.each(".pairs tr", cells)) == pairs_of(prediction, changed) != []
    stroke = "getComputedStyle(node).stroke"
    marked = page.each(".graph > svg .changed", stroke)
    assert len(marked) == sum(relation.label != "VAGUE" for relation in changed)
    assert not {*marked} & {*page.each(".edge:not(.changed)", stroke)}
    inside = "node.lastElementChild.getBBox().width < node.firstElementChild.getBBox().width"
    assert all(page.each(".graph g", inside))
    page.run("document.querySelectorAll('.text mark')[90].click()")
    paired = [r for r in prediction.relations if "e90" in (r.source, r.target)]
    assert sorted(page.each(".pairs tr", cells)) == pairs_of(prediction, paired, "e90")
    assert page.each(".graph .chosen", IN_SIGHT) == [True]
    assert min(page.run(CONTRASTS)) >= 4.5
    page.click('[data-pair="90 91"] button')
    page.press("includes\t\n")
    page.downloaded(".save", "corrections.csv")
    [pin] = listed_pins("corrections.csv")
    spans = [(event.start, event.end) for event in prediction.events[90:92]]
    assert [pin.source_spot.span, pin.target_spot.span, pin.label] == [*spans, "INCLUDES"]


def test_markup_stays_text(page):
    prediction = hostile()
    page.open(prediction.render("html"))
    page.press(Keys.DOWN, Keys.DELETE, "z")
    page.click("[data-tab=relations]")
    assert page.each(".text") == [prediction.text] and page.each("h1") == [prediction.id]
    assert page.each(".text mark") == page.each(".says") == page.each(".graph text") == HOSTILE
    assert page.each("img, u, article script") == page.each("article > script")


def test_it_works_inside_a_notebooks_page(page):
    events = [tempre.Mention("a", 4, 8), tempre.Mention("b", 24, 28)]
    relation = tempre.Relation("a", "b", "INCLUDES", 0.2, "BEFORE")
    prediction = prediction_of("Ann said yes in May. Bo said no.", events, [relation])
    prediction = replace(prediction, document=tempre.find_times(prediction.document))
    page.open(f"<h1>Notebook</h1>{prediction._repr_html_()}")
    assert page.each("h1") == ["Notebook"]
    page.browser.switch_to.frame(page.one("iframe"))
    page.click("[data-tab=relations]")
    assert len({*page.each(".graph text")}) == 2 and page.each(".time") == ["May"]
    assert page.each(".graph > svg .edge", "getComputedStyle(node).markerEnd") == [
        'url("#around-changed")'
    ]


def test_all_pairs_of_a_hundred_events_make_a_small_page():
    assert len(made_up(100, reach=100).render("html").encode()) < 500_000
