"""Compressed files, archives, folders and pipes give the plain file's result in every tool. Damage is refused."""

import bz2
import gzip
import io
import lzma
import random
import shutil
import subprocess
import tarfile
import warnings
import zipfile

import numpy
import pytest

from support import rows_of, smoke_run
from tools import TEXT, TOOLS, refusal_of, result_of, run_tool

DATA = TEXT.encode()


def zstd(data):
    return subprocess.run(["zstd", "--stdout"], input=data, capture_output=True, check=True).stdout


def tar_of(files, **options):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", **options) as archive:
        for name, data in files:
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name, data in files:
            archive.writestr(name, data)
    return packed.getvalue()


COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, zstd]
ONE_FILE = [("__MACOSX/._a.txt", b"\0\5"), ("d/a.txt", DATA)]


def documents_in(breakeven, data, *flags):
    (breakeven.folder / "in").write_bytes(data)
    breakeven.ok("tfidf", "in", "--out", "out", *flags)
    return (breakeven.folder / "out/documents.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("tool", TOOLS)
def test_every_container_gives_the_plain_files_result(breakeven, tmp_path, tool):
    expected = result_of(breakeven, tool, DATA)
    assert "river" in expected
    for data in [
        DATA,
        *(compress(DATA[:9]) + compress(b"") + compress(DATA[9:]) for compress in COMPRESSORS),
        gzip.compress(gzip.compress(DATA)),
        tar_of(ONE_FILE),
        gzip.compress(tar_of(ONE_FILE)).ljust(10240, b"\0"),
        tar_of([("a.gz", gzip.compress(DATA))]),
        *(zip_of(ONE_FILE, method) for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_LZMA)),
    ]:
        assert result_of(breakeven, tool, data) == expected, data
        assert run_tool(breakeven, tool, "-", piped="in").result == expected, data
    (tmp_path / "folder/d").mkdir(parents=True)
    (tmp_path / "folder/d/a.xz").write_bytes(lzma.compress(DATA))
    assert run_tool(breakeven, tool, "folder").result == expected


@pytest.mark.parametrize("pack", [tar_of, zip_of])
@pytest.mark.parametrize("count", [3, 100])
def test_documents_keep_the_order_of_their_names(breakeven, tmp_path, pack, count):
    names = [f"{number:03}.txt" for number in random.Random(1).sample(range(count), count)]
    assert documents_in(breakeven, pack([(name, name[:3].encode()) for name in names])) == sorted(names)
    entries = (tmp_path / "out/tfidf.mtx").read_text().splitlines()[2:]
    assert [entry.split()[:2] for entry in entries] == [[str(row), str(row)] for row in range(1, count + 1)]


@pytest.mark.parametrize("tool", ["recode", "xml"])
@pytest.mark.parametrize("pack", [tar_of, zip_of])
def test_a_reader_of_one_file_refuses_several_and_none(breakeven, tool, pack):
    assert "several files, such as a and b" in refusal_of(breakeven, tool, pack([("a", DATA), ("b", DATA)]))
    assert "no files" in refusal_of(breakeven, tool, pack([(".hidden", DATA)]))


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("compress", COMPRESSORS)
def test_a_bad_or_cut_later_stream_is_refused(breakeven, tool, compress):
    first, second = compress(DATA), compress(b"\n" * 99)
    for rest in (b"X" + second[1:], second[:-3], second[:1], b"\0" * 33, second[:-2] + b"\xff\xff"):
        assert "in: cannot unpack" in refusal_of(breakeven, tool, first + rest), rest


@pytest.mark.parametrize(
    "pack",
    [
        *COMPRESSORS,
        lambda data: zip_of([("a", data)]),
        lambda data: zip_of([("a", data)], zipfile.ZIP_STORED),
        lambda data: gzip.compress(tar_of([("a", data)])),
    ],
)
def test_no_flipped_bit_changes_the_result(breakeven, tmp_path, pack):
    chance = random.Random(2)
    data = "".join(f"{chance.randrange(10**6)}\n" for _ in range(60)).encode()
    expected = result_of(breakeven, "segment", data)
    whole = pack(data)
    refused = 0
    for bit in chance.sample(range(8 * len(whole)), 60):
        damaged = bytearray(whole)
        damaged[bit // 8] ^= 1 << bit % 8
        (tmp_path / "in").write_bytes(damaged)
        done = run_tool(breakeven, "segment", "in")
        assert done.returncode == 2 or (done.returncode, done.result) == (0, expected), bit
        refused += done.returncode == 2
    assert refused > 30


@pytest.mark.parametrize("tool", TOOLS)
def test_an_archive_that_has_lost_something_is_refused(breakeven, tool):
    tar = tar_of([("a", DATA), ("b", DATA), ("c", DATA)])
    for data, message in [
        (tar[:1024], "cut short"),
        (tar[:1536].replace(tar[1024:1536], bytes(512)), "cut short"),
        (tar[:1024] + bytes(1024) + tar[2048:], "but more follows"),
        (tar_of([("a", DATA)]) * 2, "several archives joined"),
        (tar[:1030] + b"?" + tar[1031:], "cannot unpack"),
        (zip_of([("a", DATA)])[:-30], "damaged or cut short"),
        (zip_of([("first", DATA)]).replace(b"first", b"girst", 1), "differ in a file's name"),
        (zip_of([("a", DATA), ("./a", DATA)]), "two files called a"),
    ]:
        assert message in refusal_of(breakeven, tool, data)
    for zeros in (bytes(10240), bytes(4096) + DATA):
        assert "in:" in refusal_of(breakeven, tool, zeros)


def test_a_zip_with_the_records_for_large_files(breakeven, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 1)
    packed = zip_of([("a", b"cat"), ("b", b"dog")])
    assert b"PK\6\6" in packed
    assert documents_in(breakeven, packed) == ["a", "b"]


def test_two_members_of_one_name_and_archives_within_archives_are_refused(breakeven):
    assert "two files called a" in refusal_of(breakeven, "tfidf", tar_of([("a", DATA), ("b", DATA), ("a", DATA)]))
    assert "in/b.zip: an archive within" in refusal_of(breakeven, "tfidf", tar_of([("b.zip", zip_of(ONE_FILE))]))


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("in", b"PAR1\x15\x04\x15\0", "a Parquet file"),
        ("in", b"ARROW1\0\0\xff\xff", "an Arrow file"),
        ("in.parquet", b"", "a Parquet file"),
        ("in.xlsx", zip_of([("xl/sheet1.xml", DATA)]), "a spreadsheet"),
    ],
)
def test_other_formats_are_refused_by_name(breakeven, name, data, message):
    for tool in ("recode", "tfidf"):
        assert message in refusal_of(breakeven, tool, data, name=name)
    assert result_of(breakeven, "recode", b"PAR1\nBZh9\n") == "BZh9\nPAR1\n"


def test_names_in_an_archive_follow_the_encoding_unless_they_say_their_own(breakeven):
    text = "研究 生命".encode("gbk")
    # The second name is valid UTF-8 by chance. Windows marks only names that its code page cannot hold.
    legacy = zip_of([("AAAA.txt", text), ("BB.txt", text), ("한.txt", text)])
    legacy = legacy.replace(b"AAAA", "文件".encode("gbk")).replace(b"BB.", "一.".encode("gbk"))
    assert documents_in(breakeven, legacy, "--encoding", "gbk") == ["一.txt", "文件.txt", "한.txt"]
    assert "the name of its file %CE%C4%BC%FE.txt is not UTF-8" in refusal_of(breakeven, "tfidf", legacy)
    assert "\ufffdļ\ufffd.txt" in documents_in(breakeven, legacy, "--encoding-errors", "replace")
    for options in ({}, {"format": tarfile.GNU_FORMAT}, {"format": tarfile.GNU_FORMAT, "encoding": "gbk"}):
        tar = tar_of([("一.txt", text), ("文件.txt", text)], **options)
        assert documents_in(breakeven, tar, "--encoding", "gbk") == ["一.txt", "文件.txt"]


def test_standard_input_is_read_once(breakeven):
    assert "only once" in breakeven.refusal("recode", "-", "-", "--out", "out", stdin=subprocess.DEVNULL)


def test_a_raw_column_is_unpacked_only_by_its_extension(breakeven, tmp_path):
    column = numpy.array([0x088B1F, 1, 0], "<u4")  # it starts as gzip does
    entries = numpy.arange(0x088B20, dtype="<u4")[::-1]
    entries.tofile(tmp_path / "map.u32")
    raw = column.tobytes()
    for name, data in {"c.u32": raw, "c.u32.gz": gzip.compress(raw), "c.zip": zip_of([("c.u32", raw)])}.items():
        (tmp_path / name).write_bytes(data)
        breakeven.ok("recode", "--map", "map.u32", name, "--out", "out.u32")
        assert (tmp_path / "out.u32").read_bytes() == entries[column].tobytes()
    for count, actual in ((2, "take 8 bytes, and it has 12"), (4, "take 16 bytes, and it has 12")):
        assert actual in breakeven.refusal("recode", "--map", "map.u32", "c.u32.gz", "--count", count, "--out", "x")


@pytest.mark.parametrize("workload", TOOLS)
def test_run_reads_its_input_as_the_tools_do(breakeven, tmp_path, workload):
    settings = {"backend": "seq", "variant": "tuned", "scope": "resident"}
    settings |= {"tfidf": {"split": "lines"}, "segment": {"dictionary": "generated", "words": 100}}.get(workload, {})
    packed = gzip.compress(tar_of([("a", TEXT.encode("cp1250"))]))
    (tmp_path / "in").write_bytes(packed)
    (tmp_path / "bad").write_bytes(packed[:-8] + bytes(4) + packed[-4:])

    def run(path, **more):
        return breakeven.run(*smoke_run(workload, **settings, **more), "--input", path)

    assert "--set encoding_errors=replace" in run("in").stderr
    shutil.rmtree(tmp_path / "out", ignore_errors=True)
    assert "cannot unpack" in run("bad", encoding="cp1250").stderr
    shutil.rmtree(tmp_path / "out", ignore_errors=True)
    assert run("in", encoding="cp1250").returncode == 0
    assert {row["status"] for row in rows_of(tmp_path)} == {"ok"}
