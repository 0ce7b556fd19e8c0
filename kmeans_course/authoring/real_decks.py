"""Fetch the 777 tournament decks, which may not be passed on with the kit."""

import csv
import gzip
import hashlib
import io
import json
import re
import tarfile
import zlib
from collections.abc import Iterable
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from kmeans_course.course.atomic import replacing
from kmeans_lib.data import REAL_DECKS
from kmeans_lib.errors import InputError
from kmeans_lib.files.decks import parse
from kmeans_lib.files.tables import decode

COMMIT = "04f97303adddae5bbae0212d2da463f5a01c76c0"
URL = f"https://github.com/StrikingLoo/mtgProject/archive/{COMMIT}.tar.gz"
FINGERPRINT = "27cae6881735c4bf87568baea3004798c9e6bdc9b6bafa91db770063d9ee3bdb"
MAX_DOWNLOAD = 100 * 2**20
MAX_UNPACKED = 400 * 2**20
MAX_DECK = 2**14
TIMEOUT = 30  # seconds without a reply

_DECK = re.compile(r"[^/]+/formatted_decks/formatted_deck_([0-9]{1,6})")


def fetch(root: Path, url: str = URL) -> Path:
    """Save the decks in a course's datasets/ folder. On any failure, what is there stays."""
    decks = _unpack(_download(url), url)
    if fingerprint(decks) != FINGERPRINT:
        raise InputError(f"{url} holds {len(decks)} decks, but not the expected 777.")
    path = root / "datasets" / REAL_DECKS
    with replacing(path) as partial:
        save_decks(decks, partial)
    return path


def save_decks(decks: Iterable[Iterable[str]], path: Path) -> None:
    """Write one deck a row, as `data.decks` reads them. The same decks give the same bytes."""
    table = io.StringIO()
    csv.writer(table).writerows(decks)
    path.write_bytes(gzip.compress(table.getvalue().encode("utf-8"), mtime=0))


def fingerprint(decks: list[list[str]]) -> str:
    """A hash of the decks themselves, since GitHub may compress the same commit differently."""
    return hashlib.sha256(json.dumps(sorted(map(sorted, decks))).encode()).hexdigest()


def _download(url: str) -> bytes:
    try:
        with urlopen(url, timeout=TIMEOUT) as response:
            archive = response.read(MAX_DOWNLOAD + 1)
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        raise InputError(f"Could not download {url}: {cause}. The decks are unchanged.") from None
    if len(archive) > MAX_DOWNLOAD:
        raise InputError(f"{url} is larger than the limit of {MAX_DOWNLOAD // 2**20} MB.")
    return archive


def _unpack(archive: bytes, url: str) -> list[list[str]]:
    """The decks in the order of their numbers. Nothing in the archive touches the disk."""
    texts = {}
    try:
        with tarfile.open(fileobj=gzip.GzipFile(fileobj=io.BytesIO(archive)), mode="r|") as tar:
            for member in tar:
                if member.offset_data + member.size > MAX_UNPACKED:
                    raise InputError(f"{url} unpacks to more than {MAX_UNPACKED // 2**20} MB.")
                named = _DECK.fullmatch(member.name)
                if named and member.isfile() and (file := tar.extractfile(member)):
                    texts[int(named[1])] = decode(file.read(MAX_DECK))
    except (tarfile.TarError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"{url} is not a whole .tar.gz archive: {error}.") from None
    return [parse(texts[number]) for number in sorted(texts)]
