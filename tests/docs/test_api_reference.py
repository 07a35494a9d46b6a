import inspect
import re
import runpy
from pathlib import Path

import tempre
import tempre.testing

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "api.md").read_text(encoding="utf-8")
ENTRIES = dict(re.findall(r"^### `(\S+)`\n(.*?)(?=^##|\Z)", PAGE, re.DOTALL | re.MULTILINE))


def public():
    modules = (tempre, tempre.testing)
    return {f"{m.__name__}.{name}": getattr(m, name) for m in modules for name in m.__all__}


def test_the_page_is_current():
    fresh = runpy.run_path(str(DOCS / "make_api.py"))["page"]()
    assert fresh == PAGE, "Run python docs/make_api.py"


def test_it_has_every_public_name_and_no_other():
    assert {title for title in ENTRIES if title.startswith("tempre.")} == set(public())


def test_it_has_every_public_function_and_method_with_its_parameters():
    for title, thing in public().items():
        members = vars(thing) if inspect.isclass(thing) else {title.rpartition(".")[2]: thing}
        for name, function in members.items():
            if inspect.isfunction(function) and not name.startswith("_"):
                [shown] = re.findall(rf"def {name}\((.*?)\) ->", ENTRIES[title], re.DOTALL)
                parameters = re.findall(r"(?:^|[\s*])(self\b|\w+(?=:))", shown)
                assert parameters == list(inspect.signature(function).parameters), title


def test_every_public_name_is_described():
    assert not [title for title in public() if ENTRIES[title].startswith("\n```")]


def test_no_two_entries_have_one_name():
    names = [title.rpartition(".")[2] for title in re.findall(r"(?m)^### `(\S+)`", PAGE)]
    assert len(names) == len({*names})


def test_what_only_tempre_needs_is_not_shown():
    assert not re.findall(r"\b(?:[Ll]ookup|[Uu]nversioned\w*|Contents|silent|command:)", PAGE)
    assert "    rows: Sequence[Row]" in ENTRIES["tempre.Chronology"]
    assert {"Row", "Location", "PlacedPin", "Spot"} < ENTRIES.keys()
