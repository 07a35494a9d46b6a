"""How the formats that people read name events, labels and a whole result."""

from tempre.output.labelled_text import LabelledText
from tempre.output.records import stated_date
from tempre.structured.problem import Status
from tempre.text.documents import Document, Mention

LONGEST_NAME = 24


def printable(text: str) -> str:
    """One line, without the control characters that a terminal or Graphviz would act on."""
    return "".join(c if c.isprintable() else "\ufffd" for c in " ".join(text.split()))


def event_name(document: Document, event_id: str) -> str:
    words = printable(document.event_text(event_id))
    return words if len(words) <= LONGEST_NAME else words[: LONGEST_NAME - 1] + "…"


def mention_name(document: Document, name: str) -> str:
    """An event's words in quotes, or a time's value."""
    is_time = any(time.id == name for time in document.times)
    value = document.event(name).attributes.get("value") if is_time else None
    return printable(value) if value else f'"{event_name(document, name)}" ({printable(name)})'


def around(text: str, event: Mention, room: int) -> tuple[str, str]:
    """Whole words before and after the event, up to so many characters each."""
    # Far more than is shown, so that the kind of line end does not move the cut.
    before = printable(f"{text[max(event.start - 8 * room, 0) : event.start]}[")
    after = printable(f"]{text[event.end : event.end + 8 * room]}")
    if len(before) > room:
        before = "…" + before[-room:].split(" ", 1)[-1]
    if len(after) > room:
        after = after[:room].rsplit(" ", 1)[0] + "…"
    return before[:-1], after[1:]


def when(prediction: LabelledText, event_id: str) -> str:
    """The event's date, or what is known of it. A year that the text lacks is left out."""
    earliest, latest = prediction.days.get(event_id, (None, None))
    if value := stated_date(prediction, event_id):
        day, _, clock = value.partition("T")
        day = f"{day}0s" if len(day) == 3 else f"{day}00s" if len(day) == 2 else day
        clock = clock if clock[:1].isdigit() else ""
        return printable(f"{day.removeprefix('XXXX-').removeprefix('XX-XX')} {clock}")
    if earliest and latest:
        return earliest if earliest == latest else f"{earliest}..{latest}"
    return f"{earliest}.." if earliest else f"..{latest}" if latest else ""


def doubts(event: Mention) -> str:
    """Whether it may not have happened."""
    own = event.attributes
    return (
        "negated"
        if own.get("polarity") == "NEG"
        else "hypothetical" * (own.get("hypothetical") == "true")
    )


def spoken(label: str) -> str:
    return label.lower().replace("_", " ")


def summary(prediction: LabelledText) -> str:
    events, relations = len(prediction.events), len(prediction.relations)
    changed = sum(relation.changed for relation in prediction.relations)
    return (
        f"{events} event{'s' * (events != 1)}, {relations} relation{'s' * (relations != 1)}, "
        f"{changed} changed by decoding"
        + (f", {len(prediction.moved)} moved by pins" if prediction.document.pins else "")
        + (" (consistent, but not proven best)" if prediction.status is Status.FEASIBLE else "")
    )
