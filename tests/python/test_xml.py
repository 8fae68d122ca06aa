"""xml.parse and xml.records, against ElementTree."""

import gzip
import io
import os
import random
import threading
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest

from breakeven import xml


def document(seed, pages):
    chance = random.Random(seed)
    texts = ["", "plain", "é &amp; 中", "<![CDATA[<raw>]]>", "a<!-- no -->b", "a<i>b</i>\r\nc", "long " * 99]

    def page(number):
        attributes = chance.choice(["", f" id='{number}'", " x='' id=\"a&lt;\tb\""])
        title = chance.choice(["", "<title/>", *(f"<title>{text}</title>" for text in texts)])
        return f"<page{attributes}><ns>{number % 2}</ns>{title}</page>"

    return f"<wiki>{''.join(map(page, range(pages)))}</wiki>"


def assert_tree_of(tree, text):
    elements = list(ElementTree.fromstring(text).iter())
    parents = {child: number for number, element in enumerate(elements) for child in element}
    assert tree.parent.tolist() == [parents.get(element, -1) for element in elements]
    assert tree.attribute_count.tolist() == [len(element.attrib) for element in elements]
    for number in {*range(0, len(elements), 1 + len(elements) // 200), len(elements) - 1}:
        assert (tree.name(number), tree.attributes(number)) == (elements[number].tag, elements[number].attrib)


def records_of(text):
    pages = ElementTree.fromstring(text).iterfind("page[ns='0']")
    return [
        {"id": page.get("id"), "title": None if (title := page.find("title")) is None else "".join(title.itertext())}
        for page in pages
    ]


def read_records(source, **options):
    return xml.records(source, "//page[ns='0']", {"id": "@id", "title": "title"}, **options)


def written(path, data):
    path.write_bytes(data)
    return path


SOURCES = {
    "bytes": lambda text, folder: text.encode(),
    "bytearray": lambda text, folder: bytearray(text.encode("utf-8-sig")),
    "numpy": lambda text, folder: np.frombuffer(text.encode(), np.uint8),
    "utf-16": lambda text, folder: text.encode("utf-16"),
    "declared": lambda text, folder: f"<?xml version='1.0' encoding='GB18030'?>{text}".encode("gb18030"),
    "compressed": lambda text, folder: gzip.compress(text.encode(), 1),
    "path": lambda text, folder: str(written(folder / "a.xml", text.encode())),
    "compressed path": lambda text, folder: written(folder / "a.xml.gz", gzip.compress(text.encode(), 1)),
    "file": lambda text, folder: io.BytesIO(text.encode()),
}


@pytest.mark.parametrize("pages", [5, 40_000])
@pytest.mark.parametrize("kind", SOURCES)
def test_any_source(kind, pages, tmp_path, device):
    text = document(pages, pages)
    assert_tree_of(xml.parse(SOURCES[kind](text, tmp_path), device=device), text)
    batches = list(read_records(SOURCES[kind](text, tmp_path), batch_size=999, device=device))
    assert [row for batch in batches for row in batch.to_pylist()] == records_of(text)
    assert {len(batch) for batch in batches[:-1]} <= {999}


def test_a_tree_outlives_its_source_and_the_next_call(device):
    text = document(1, 30_000)
    source = bytearray(text.encode())
    tree = xml.parse(source, device=device)
    source[:] = document(2, 30_000).encode()
    xml.parse(source, device=device)
    assert_tree_of(tree, text)
    assert tree.max_depth == 4
    with pytest.raises(IndexError):
        tree.name(tree.parent[0])


def test_a_dtd_and_a_given_encoding(device):
    text = "<!DOCTYPE a [<!ENTITY e '<b/>'><!ATTLIST b c CDATA 'é'>]><a>&e;&e;</a>"
    assert_tree_of(xml.parse(text.encode("latin-1"), encoding="latin-1", device=device), text)
    for name in ("utf_16_le", "utf-32-be", "euc_jp", "shift_jis", "latin_1", "cp1252", "utf_8"):
        assert xml.parse("<a b='°'/>".encode(name), encoding=name).attributes(0) == {"b": "°"}
    with pytest.raises(ValueError, match="name it with encoding="):
        xml.parse(text.encode("latin-1"), device=device)


def test_the_records_before_a_fault_come_first(tmp_path, device):
    path = written(tmp_path / "a.xml", b"<w><page id='1'><ns>0</ns></page>\n<page></w>")
    reader = read_records(path, device=device)
    assert reader.read_next_batch().to_pylist() == [{"id": "1", "title": None}]
    for read in (reader.read_next_batch, lambda: xml.parse(path, device=device)):
        with pytest.raises(ValueError, match=r"a\.xml: line 2, column 7"):
            read()


def test_a_query_that_finds_nothing_warns():
    with pytest.warns(UserWarning, match="nothing matches //Page"):
        assert xml.records(b"<page/>", "//Page", {"id": "@id"}).read_all().column_names == ["id"]
    with pytest.warns(UserWarning, match="'id' is null in every record"):
        xml.records(b"<page/>", "//page", {"id": "@ID"}).read_all()


class Endless(io.RawIOBase):
    def __init__(self):
        self.reads = 0

    def read(self, size):
        self.reads += 1
        return b"<w>" if self.reads == 1 else b"<p>x</p>" * (size // 8) or b" "


def thread_count():
    return len(os.listdir("/proc/self/task"))  # noqa: PTH208


def test_a_stream_reads_only_a_little_ahead_and_stops_when_dropped():
    source = Endless()
    reader = xml.records(source, "//p", {"text": "."}, batch_size=10)
    assert reader.read_next_batch().to_pydict() == {"text": ["x"] * 10}
    threads = thread_count()
    del reader
    reads = source.reads
    threading.Event().wait(0.2)
    assert source.reads == reads
    assert thread_count() < threads


def test_a_stream_that_waits_for_a_pipe_can_be_dropped(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = xml.records(tmp_path / "pipe", "//p", {"text": "."})
    with (tmp_path / "pipe").open("wb", buffering=0) as writer:
        del reader
        assert writer.write(b"<w/>") == 4


class Failing(io.RawIOBase):
    def read(self, size):
        raise ConnectionError("gone")


@pytest.mark.parametrize(
    ("source", "error", "cause"),
    [
        ("<a/>", TypeError, "a string is a path"),
        ("absent.xml", FileNotFoundError, "absent.xml"),
        (b"", ValueError, "line 1, column 1"),
        (b"<a>\xff</a>", ValueError, "UTF-8"),
        (io.StringIO("<a/>"), TypeError, "binary mode"),
        (Failing(), ConnectionError, "gone"),
        (np.zeros(3), TypeError, "uint8"),
        (None, TypeError, "not NoneType"),
    ],
)
def test_bad_sources(source, error, cause):
    for read in (xml.parse, lambda source: read_records(source).read_all()):
        with pytest.raises(error, match=cause):
            read(source)


@pytest.mark.parametrize(
    ("path", "fields", "error"),
    [
        ("//a/@b", {"c": "."}, ValueError),
        ("//a[", {"c": "."}, ValueError),
        ("//a", {}, ValueError),
        ("//a", ["c"], TypeError),
    ],
)
def test_bad_queries_are_refused_at_once(path, fields, error):
    with pytest.raises(error):
        xml.records(b"<a/>", path, fields)
