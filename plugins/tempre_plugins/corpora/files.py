"""The public corpora's files: found in `TEMPRE_DATA`, or downloaded once and checked."""

import codecs
import csv
import hashlib
import logging
import os
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import resources
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar
from urllib.parse import quote

from tqdm import tqdm

import tempre

log = logging.getLogger(__name__)

HOST = "https://raw.githubusercontent.com"
RETRIES = 2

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
    """For each file: its GitHub repository, commit, path, SHA-256 and `content_hash`."""
    table = (resources.files(__package__) / "sources.tsv").read_text(encoding="utf-8")
    return {row["file"]: row for row in csv.DictReader(table.splitlines(), delimiter="\t")}


def files_in(folder: str) -> list[str]:
    return [name for name in sources() if name.startswith(f"{folder}/")]


def content_hash(path: Path) -> str:
    """The column `content`: a hash that saving the file again in an editor leaves as it is."""
    content = path.read_bytes().removeprefix(codecs.BOM_UTF8).replace(b"\r", b"")
    if path.suffix != ".tml":
        content = b" ".join(content.lower().split())
    return hashlib.sha256(content.strip()).hexdigest()[:16]


def _is_sound(folder: Path, name: str) -> bool:
    return (folder / name).is_file() and content_hash(folder / name) == sources()[name]["content"]


@cache
def _folder_for_now() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="tempre-corpora-")


class PublicCorpus(tempre.Corpus):
    """A corpus made of files that `sources.tsv` pins."""

    class Options(tempre.Options):
        allow_changes: bool = False
        """Read files in TEMPRE_DATA although they differ from the published ones."""

    options: Options
    terms: ClassVar[str]

    @abstractmethod
    def files(self) -> Sequence[str]:
        """The files needed, by their names in `sources.tsv`."""

    def fetch(self, folder: Path | None) -> Path:
        folder = folder or Path(os.environ.get("TEMPRE_DATA") or tempre.cache_folder() / "corpora")
        self._download(folder)
        return folder

    def folder(self) -> Path:
        """Where all the files are."""
        if given := os.environ.get("TEMPRE_DATA"):
            self._check_given(Path(given))
            return Path(given)
        try:
            return self.fetch(None)
        except OSError as error:
            log.warning(
                "Going on without the cache, since %s cannot be written (%s).",
                *(tempre.cache_folder(), error.strerror),
            )
            return self.fetch(Path(_folder_for_now().name))

    def _check_given(self, folder: Path) -> None:
        if missing := [name for name in self.files() if not (folder / name).is_file()]:
            raise tempre.TempreError(
                f"TEMPRE_DATA is {folder}, which lacks {missing[0]} ({len(missing)} files in all). "
                "Fill it with `tempre data fetch NAME --to DIR`, or unset it to download."
            )
        if changed := [name for name in self.files() if not _is_sound(folder, name)]:
            more = f" (and {len(changed) - 1} more)" * (len(changed) > 1)
            fault = f"{folder / changed[0]}{more} is not the published file: it is cut or edited."
            if not self.options.allow_changes:
                raise tempre.TempreError(
                    f"{fault} `tempre data fetch NAME` replaces it, and "
                    "--set data.allow_changes=true reads it as it is."
                )
            log.warning("%s Its figures cannot be compared with published ones.", fault)

    def _download(self, folder: Path) -> None:
        """Raises `OSError` if the folder cannot be written."""
        if not (wanted := [name for name in self.files() if not _is_sound(folder, name)]):
            return
        import pooch

        log.warning("Terms of use: %s", self.terms)
        pooch.get_logger().setLevel(logging.WARNING)
        host = os.environ.get("TEMPRE_MIRROR", HOST).rstrip("/")
        rows = {name: sources()[name] for name in wanted}
        urls = {
            name: f"{host}/{row['repository']}/{row['commit']}/{quote(row['path'])}"
            for name, row in rows.items()
        }
        hashes = {name: row["sha256"] for name, row in rows.items()}
        files = pooch.Pooch(folder, "", hashes, urls, retry_if_failed=RETRIES)

        def retrieve(name: str) -> None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            try:
                # Pooch checks the hash in a temporary file, so a bad download never gets the name.
                files.fetch(name)
            except (OSError, ValueError) as error:
                if isinstance(error, PermissionError) or getattr(error, "errno", None):
                    raise
                cause = "its checksum is wrong" if "SHA256" in str(error) else f"{error!s:.100}"
                raise tempre.TempreError(
                    f"Could not download {urls[name]} ({cause}). Try again, or run "
                    "`tempre data fetch NAME --to DIR` on a machine that is online, copy DIR here, "
                    "and set TEMPRE_DATA to it."
                ) from error

        with ThreadPoolExecutor(4) as pool:
            done = pool.map(retrieve, wanted)
            list(tqdm(done, "Downloading", total=len(wanted), unit="file", delay=0.5))
