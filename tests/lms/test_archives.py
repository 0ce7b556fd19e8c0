import gzip
import io
import stat
import tarfile
import zipfile
from dataclasses import replace
from datetime import UTC

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_course.lms import archives
from kmeans_course.lms.archives import Member, Unpacked, tarred, zipped
from kmeans_course.lms.layout import arrange
from kmeans_course.lms.system import Source
from kmeans_course.lms.systems import SYSTEMS

FILES = {"lab.ipynb": b"work" * 50, "more/notes.txt": b"notes"}
quick = settings(max_examples=150)


def entry(name, content):
    return Member(tuple(name.split("/")), len(content), lambda: io.BytesIO(content))


def unpack(content):
    return Unpacked.of([entry("a.zip", content)])


def tar_of(**fields):
    info = tarfile.TarInfo("x")
    for name, value in fields.items():
        setattr(info, name, value)
    return gzip.compress(info.tobuf() + bytes(1024))


def zip_of(method=zipfile.ZIP_STORED, mode=0):
    info, buffer = zipfile.ZipInfo("x"), io.BytesIO()
    info.external_attr = mode << 16
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(info, "target", method)
    return buffer.getvalue()


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth > 1 else FILES)


REFUSED = {
    "zip that climbs": (lambda: zipped({"../x": b""}), "points outside"),
    "zip that climbs on Windows": (lambda: zipped({"a\\..\\..\\x": b""}), "points outside"),
    "drive": (lambda: zipped({"C:/x": b""}), "points outside"),
    "absolute tar": (lambda: tarred({"/x": b""}), "points outside"),
    "zip link": (lambda: zip_of(mode=stat.S_IFLNK), "is a link"),
    "tar link": (lambda: tar_of(type=tarfile.SYMTYPE, linkname="y"), "is a link"),
    "hard link": (lambda: tar_of(type=tarfile.LNKTYPE, linkname="y"), "is a link"),
    "pipe": (lambda: tar_of(type=tarfile.FIFOTYPE), "is a link or a device"),
    "unbounded method": (lambda: zip_of(zipfile.ZIP_BZIP2), "ordinary zip way"),
    "stated size": (lambda: tar_of(size=2**32), "larger than 100 MB"),
    "gzip bomb": (lambda: gzip.compress(bytes(2**20)) * 5000, "larger than 100 MB"),
    "many files": (lambda: zipped({str(n): b"" for n in range(2001)}), "more than 2,000 files"),
    "deep folders": (lambda: zipped({"a/" * 30 + "x": b""}), "more than 20 deep"),
    "deep archives": (lambda: nested(archives.MAX_NESTING + 1), "more than 3 deep"),
    "empty": (lambda: b"", "damaged"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_refused_with_the_cause_and_kept_unopened(kind):
    make, cause = REFUSED[kind]
    content = make()
    result = unpack(content)
    assert cause in result.problems[0]
    assert result.files == [(("a.zip",), content)]


def test_nesting_up_to_the_limit_is_unpacked():
    assert arrange(unpack(nested(archives.MAX_NESTING)), "lab") == {
        tuple(name.split("/")): content for name, content in FILES.items()
    }


def test_the_size_limit_is_for_the_whole_upload():
    half = replace(entry("a", b""), size=60 * 2**20)
    assert "larger than" in Unpacked.of([half, half]).problems[0]


def test_a_link_in_a_plain_folder_is_not_followed(tmp_path):
    (tmp_path / "private").write_bytes(b"private")
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "s1.ipynb").symlink_to(tmp_path / "private")
    with archives.download(tmp_path / "in") as entries:
        result = Unpacked.of(entries)
    assert not result.files and "is a link" in result.problems[0]


def test_unflagged_utf8_names_are_read():
    content = zipped({"XXbung.ipynb": b""}).replace(b"XX", "Ü".encode())
    assert unpack(content).files[0][0][-1] == "Übung.ipynb"


@quick
@given(st.sampled_from([zipped, tarred]), st.data())
def test_damage_anywhere_never_raises(pack, data):
    content = bytearray(pack(FILES))
    for at, byte in data.draw(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)))):
        content[at % len(content)] = byte
    result = unpack(bytes(content))
    assert not result.problems or result.files == [(("a.zip",), content)]


PART = st.sampled_from(["a", "A", "a.", "..", "con", "x.ipynb", "X.ipynb", "?" * 300, "é\0"])


@quick
@given(st.lists(st.lists(PART, min_size=1, max_size=4), max_size=8))
def test_any_names_are_placed_without_loss_or_collision(paths):
    files = [(tuple(parts), b"%d" % n) for n, parts in enumerate(paths)]
    placed = arrange(Unpacked(files), "lab")
    assert sorted(placed.values()) == sorted(content for _, content in files)
    folded = {tuple(map(str.casefold, parts)) for parts in placed}
    assert len(folded) == len(placed)
    assert not any(parts[:end] in folded for parts in folded for end in range(len(parts)))
    assert not any(part in ("", ".", "..", "con") for parts in placed for part in parts)


WORD = st.sampled_from(["_", "/", "1", "LATE", "lab", "a", "_assignsubmission_file", ".ipynb"])


@quick
@given(st.lists(st.lists(WORD, min_size=1).map("".join), max_size=5))
def test_every_file_of_any_download_has_an_owner_or_is_listed(tmp_path_factory, names):
    entries = [entry(name, b"") for name in names if all(name.split("/"))]
    source = Source(tmp_path_factory.getbasetemp(), entries, "lab", (), UTC)
    for download in filter(None, (system.download(source) for system in SYSTEMS.values())):
        owned = [e for ups in download.uploads.values() for up in ups for e in up.entries]
        assert {e.open for e in owned + download.strays} == {e.open for e in entries}
