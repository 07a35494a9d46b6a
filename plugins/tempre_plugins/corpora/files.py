"""The public corpora's files: found in `TEMPRE_DATA`, or downloaded once and checked."""

import csv
import logging
import os
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import resources
from pathlib import Path
from typing import ClassVar
from urllib.parse import quote

from tqdm import tqdm

import tempre

log = logging.getLogger(__name__)

HOST = "https://raw.githubusercontent.com"

TIMEBANK_TERMS = (
    "TimeBank's annotations are copyright Brandeis University, for academic and research use only. "
    "Its news text belongs to others and is for research or academic use only."
)
AQUAINT_TERMS = (
    "AQUAINT TimeML's annotations are under CC BY-NC-SA 3.0 US, and its text is for research and "
    "academic use only."
)


@cache
def sources() -> dict[str, Mapping[str, str]]:
    """For each file: its GitHub repository, commit, path and SHA-256."""
    table = (resources.files(__package__) / "sources.tsv").read_text(encoding="utf-8")
    return {row["file"]: row for row in csv.DictReader(table.splitlines(), delimiter="\t")}


def files_in(folder: str) -> list[str]:
    return [name for name in sources() if name.startswith(f"{folder}/")]


class PublicCorpus(tempre.Corpus):
    """A corpus made of files that `sources.tsv` pins."""

    terms: ClassVar[str]

    @abstractmethod
    def files(self) -> Sequence[str]:
        """The files needed, by their names in `sources.tsv`."""

    def fetch(self, folder: Path | None) -> Path:
        folder = folder or Path(os.environ.get("TEMPRE_DATA") or tempre.cache_folder() / "corpora")
        self._download(self.files(), folder)
        return folder

    def folder(self) -> Path:
        """Where all the files are."""
        given = os.environ.get("TEMPRE_DATA")
        folder = Path(given or tempre.cache_folder() / "corpora")
        missing = [name for name in self.files() if not (folder / name).is_file()]
        if missing and given:
            raise tempre.TempreError(
                f"TEMPRE_DATA is {given}, which lacks {missing[0]} ({len(missing)} files in all). "
                "Fill it with `tempre data fetch NAME --to DIR`, or unset it to download."
            )
        if missing:
            self._download(missing, folder)
        return folder

    def _download(self, names: Iterable[str], folder: Path) -> None:
        import pooch

        log.warning("Terms of use: %s", self.terms)
        pooch.get_logger().setLevel(logging.WARNING)
        host = os.environ.get("TEMPRE_MIRROR", HOST).rstrip("/")

        def retrieve(name: str) -> None:
            source, target = sources()[name], folder / name
            url = f"{host}/{source['repository']}/{source['commit']}/{quote(source['path'])}"
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                # Pooch checks the hash in a temporary file, so a bad download never gets the name.
                pooch.retrieve(url, source["sha256"], target.name, target.parent)
            except (OSError, ValueError) as error:
                cause = "its checksum is wrong" if "SHA256" in str(error) else type(error).__name__
                raise tempre.TempreError(
                    f"Could not download {url} ({cause}). Try again, or run "
                    "`tempre data fetch NAME --to DIR` on a machine that is online, copy DIR here, "
                    "and set TEMPRE_DATA to it."
                ) from error

        wanted = list(names)
        with ThreadPoolExecutor(4) as pool:
            done = pool.map(retrieve, wanted)
            list(tqdm(done, "Downloading", total=len(wanted), unit="file", delay=0.5))
