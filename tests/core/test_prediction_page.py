"""The page, in a real browser."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

import tempre
from made_up_predictions import HOSTILE, hostile, made_up, prediction_of

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1280,860"
)
IN_SIGHT = """
const box = arguments[0].getBoundingClientRect();
const found = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
return arguments[0].contains(found);
"""


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not both on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS.split() + ["--no-sandbox"] * as_root:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


class Page:
    def __init__(self, browser, folder):
        self.browser, self.path = browser, folder / "page.html"

    def open(self, content):
        self.path.write_text(content, encoding="utf-8")
        self.browser.get(self.path.as_uri())

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def each(self, selector, expression="each.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map(each => {expression})"
        return self.browser.execute_script(script, selector)

    def point_at(self, selector):
        ActionChains(self.browser, duration=0).move_to_element(self.one(selector)).perform()

    def rows(self):
        return sorted(self.each(".relations tr", "[...each.cells].map(cell => cell.textContent)"))


@pytest.fixture
def page(browser, tmp_path):
    yield Page(browser, tmp_path)
    # A script's error, or an attempt to load anything, would be logged.
    assert browser.get_log("browser") == []


def rows_of(prediction, relations, seen_from=None):
    rows = []
    for relation in relations:
        source, target, labels = relation.source, relation.target, (relation.label, relation.local)
        if target == seen_from:
            source, target, labels = target, source, map(prediction.scheme.inverse, labels)
        label, local = (each.lower().replace("_", " ") for each in labels)
        was = f"was {local}" if relation.changed else ""
        percent = f"{int(100 * round(relation.probability, 3) + 0.5)}%"
        words = map(prediction.event_text, (source, target))
        rows.append([next(words), label, next(words), was, percent])
    return sorted(rows)


def test_pointing_shows_an_events_relations_and_finds_it_in_every_panel(page):
    prediction = made_up(100)
    page.open(prediction.render("html"))
    page.point_at('mark[data-events="90"]')
    own = [r for r in prediction.relations if "e90" in (r.source, r.target)]
    assert page.rows() == rows_of(prediction, own, "e90")
    for panel in ("text", "timeline", "graph"):
        assert page.each(f".{panel} .chosen", "each.dataset.events") == ["90"]
        assert page.browser.execute_script(IN_SIGHT, page.one(f".{panel} .chosen"))
    earlier = {r.source[1:] for r in own if r.target == "e90" and r.label == "BEFORE"}
    earlier |= {r.target[1:] for r in own if r.source == "e90" and r.label == "AFTER"}
    assert set(page.each('mark[data-sense="after"]', "each.dataset.events")) == earlier != set()


def test_a_click_holds_an_event_and_escape_lets_go(page):
    page.open(made_up(8).render("html"))
    page.one('mark[data-events="2"]').click()
    page.point_at('mark[data-events="5"]')
    assert page.each("mark.chosen", "each.dataset.events") == ["2"]
    ActionChains(page.browser).send_keys(Keys.ESCAPE, Keys.TAB).perform()
    assert page.each("mark.chosen", "each.dataset.events") == ["3"]


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_changed_pairs_stand_out(page, theme):
    preference = {"features": [{"name": "prefers-color-scheme", "value": theme}]}
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", preference)
    prediction = made_up(40)
    page.open(prediction.render("html"))
    page.point_at("h1")
    changed = [relation for relation in prediction.relations if relation.changed]
    assert page.rows() == rows_of(prediction, changed) != []
    colour = "getComputedStyle(each).stroke"
    marked = page.each(".scroll .edge.changed", colour)
    assert len(marked) == sum(relation.label != "VAGUE" for relation in changed)
    assert not set(marked) & set(page.each(".edge:not(.changed)", colour))
    [background] = page.each(".text", "getComputedStyle(each).backgroundColor")
    assert (background == "rgb(255, 255, 255)") == (theme == "light")


@pytest.mark.parametrize("scheme", [tempre.INTERVALS, tempre.START_POINTS])
def test_a_hundred_events_stay_readable(page, scheme):
    prediction = made_up(100, scheme=scheme)
    page.open(prediction.render("html"))
    assert page.each(".timeline .name") == [
        prediction.event_text(e.id) for e in prediction.timeline()
    ]
    assert min(page.each(".graph text", "each.getBoundingClientRect().height")) >= 10
    assert all(
        page.each(
            ".graph g",
            "each.lastElementChild.getBBox().width < each.firstElementChild.getBBox().width",
        )
    )
    lefts = sorted(set(page.each(".track i", "each.getBoundingClientRect().left")))
    assert len(lefts) > 5 and lefts[4] - lefts[0] > 4 * 4
    assert all(page.each("html, .scroll", "each.scrollWidth <= each.clientWidth"))


def test_markup_stays_text(page):
    prediction = hostile()
    page.open(prediction.render("html"))
    page.point_at("mark")
    assert page.each(".text p") == [prediction.text.replace("\r\n", " ")]
    assert page.each("mark") == page.each(".name") == page.each(".graph text") == HOSTILE
    assert page.each("h1") == [prediction.id]
    assert page.each("td.source") == [HOSTILE[0]]
    assert page.each("img, u, article script") == page.each("article > script")


def test_events_on_the_same_words_take_turns(page):
    events = [tempre.Mention("long", 0, 7), tempre.Mention("short", 0, 4)]
    relation = tempre.Relation("long", "short", "INCLUDES", 0.5, "INCLUDES")
    page.open(prediction_of("gave up", events, [relation]).render("html"))
    for expected in ("gave", "gave up"):
        page.one("mark").click()
        assert page.each("td.source") == [expected]


def test_it_works_inside_a_notebooks_page(page):
    page.open(f"<h1>Notebook</h1>{hostile()._repr_html_()}")
    assert page.each("h1") == ["Notebook"]
    page.browser.switch_to.frame(page.one("iframe"))
    page.one('mark[data-events="1"]').click()
    assert page.each("td.target") == [HOSTILE[0], HOSTILE[2]]
