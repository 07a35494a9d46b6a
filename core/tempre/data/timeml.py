"""Reading TimeML."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from tempre.data.documents import Document, Mention, Pair
from tempre.errors import TempreError
from tempre.files import PathLike
from tempre.temporal.schemes import spelled

SUFFIXES = (".tml", ".xml", ".timeml")
MOST_BYTES = 50_000_000


def read_timeml(path: PathLike) -> Document:
    """One TimeML file as a document whose id is the file's name without its suffix.

    Events go by `eid`, and have their instance's attributes, `eiid` included. A second instance is
    a further event on the same span, which goes by its `eiid`. TLINKs become `links`, unchecked.
    """
    path = Path(path)
    try:
        if path.stat().st_size > MOST_BYTES:
            raise TempreError(f"{path} is over the limit of {MOST_BYTES:,} bytes. Split it.")
        return parse_timeml(path.read_bytes(), path.stem, str(path))
    except OSError as error:
        raise TempreError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def timeml_files(path: Path) -> list[Path]:
    """The file itself, or the TimeML files directly in the folder."""
    if not path.is_dir():
        return [path]
    return sorted(
        file
        for file in path.iterdir()
        if file.suffix.lower() in SUFFIXES and not file.name.startswith(".")
    )


def parse_timeml(content: bytes | str, name: str, place: str) -> Document:
    try:
        root = ElementTree.fromstring(content.lstrip())
    except (ParseError, LookupError) as error:
        raise TempreError(f"{place} is not well-formed XML: {error}. Correct it there.") from None
    except DefusedXmlException:
        raise TempreError(f"{place} declares XML entities. Write their text out.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].upper()
    if root.tag != "TIMEML":
        raise TempreError(f"{place} is not TimeML: its root is <{root.tag}>, not <TimeML>.")
    try:
        return _document(root, name)
    except KeyError as error:
        raise TempreError(f"{place}: an element lacks its {error.args[0]}. Add it.") from None
    except RecursionError:
        raise TempreError(f"{place} nests its elements too deeply to be TimeML.") from None
    except TempreError as error:
        raise TempreError(f"{place}: {error}") from None


def _document(root: Element, name: str) -> Document:
    whole, spans = _flatten(root)
    # A few events stand in headers outside TEXT, and some files have no TEXT at all.
    bodies = [e for e in root if e.tag == "TEXT" or e.find(".//EVENT") is not None]
    if root.find(".//TEXT") is None or root.find("EVENT") is not None or not bodies:
        bodies = [root]
    first, last = spans[bodies[0]][0], spans[bodies[-1]][1]
    text = whole[first:last]

    def mention(element: Element, key: str) -> Mention:
        start, end = spans[element]
        words = whole[start:end]
        start, end = start + len(words) - len(words.lstrip()), start + len(words.rstrip())
        span = (start - first, end - first) if first <= start <= end <= last else (0, 0)
        attributes = {k: v for k, v in element.attrib.items() if k != key}
        return Mention(element.attrib[key], *span, attributes)

    events = _instantiated([mention(e, "eid") for e in root.iter("EVENT")], root)
    times = [mention(element, "tid") for element in root.iter("TIMEX3")]
    instances = {e.attributes["eiid"]: e.id for e in events if "eiid" in e.attributes}

    def end(link: Element, event_key: str, time_key: str) -> str:
        reference = link.get(event_key) or link.get(time_key)
        if reference is None:
            raise KeyError(f"{event_key} or {time_key}")
        return instances.get(reference, reference)

    links = [
        Pair(
            end(link, "eventInstanceID", "timeID"),
            end(link, "relatedToEventInstance", "relatedToTime"),
            spelled(link.attrib["relType"]),
        )
        for link in root.iter("TLINK")
    ]
    return Document(name, text, tuple(events), times=tuple(times), links=tuple(links))


def _flatten(root: Element) -> tuple[str, dict[Element, tuple[int, int]]]:
    pieces: list[str] = []
    spans: dict[Element, tuple[int, int]] = {}

    def visit(element: Element, start: int) -> int:
        pieces.append(element.text or "")
        end = start + len(pieces[-1])
        for child in element:
            end = visit(child, end)
            pieces.append(child.tail or "")
            end += len(pieces[-1])
        spans[element] = start, end
        return end

    visit(root, 0)
    return "".join(pieces), spans


def _instantiated(events: list[Mention], root: Element) -> list[Mention]:
    instances: dict[str, list[dict[str, str]]] = {}
    for element in root.iter("MAKEINSTANCE"):
        attributes = {k: v for k, v in element.attrib.items() if k != "eventID"}
        attributes["eiid"] = element.attrib["eiid"]
        instances.setdefault(element.attrib["eventID"], []).append(attributes)
    uses = Counter(each["eiid"] for own in instances.values() for each in own)
    if repeated := [eiid for eiid, count in uses.items() if count > 1]:
        raise TempreError(f"two MAKEINSTANCE elements have the eiid {repeated[0]}. Rename one.")
    return [
        replace(event, id=own["eiid"] if n else event.id, attributes={**event.attributes, **own})
        for event in events
        for n, own in enumerate(instances.get(event.id, [{}]))
    ]
