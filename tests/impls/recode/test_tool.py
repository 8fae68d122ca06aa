"""`breakeven recode`, against Python's own sorting and NumPy."""

import bz2
import csv
import gzip
import lzma
import os
import random
import resource
import tarfile
from pathlib import Path

import numpy
import pytest

from support import NO_GPU

ENGINES = [
    pytest.param(["--backend", backend, "--variant", variant], id=f"{backend}-{variant}", marks=marks)
    for backend, marks in (("seq", ()), ("omp", ()), ("cuda", pytest.mark.gpu))
    for variant in ("paper", "tuned")
]
RAW = ["recode", "--map", "map.u32", "column.u32", "--out", "out.u32"]


def assert_merged(folder, values):
    dictionary = sorted({value.encode() for value in values})
    index = {value: position for position, value in enumerate(dictionary)}
    assert (folder / "dictionary.txt").read_bytes() == b"".join(value + b"\n" for value in dictionary)
    assert (folder / "references.txt").read_text() == "".join(f"{index[value.encode()]}\n" for value in values)


def random_values(seed, count):
    chance = random.Random(seed)
    return ["".join(chance.choices('aZ é中😀,;"#\t', k=chance.randrange(5))) for _ in range(count)]


def packed(values, bits):
    stream = (values[:, None] >> numpy.arange(bits, dtype="u4") & 1).astype("u1").ravel()
    return numpy.packbits(numpy.pad(stream, (0, -stream.size % 32)), bitorder="little").tobytes()


def write_raw(folder, entries, column):
    numpy.array(entries, "<u4").tofile(folder / "map.u32")
    numpy.array(column, "<u4").tofile(folder / "column.u32")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_merge_of_lines(breakeven, tmp_path, engine):
    main, delta = random_values(1, 30_000), random_values(2, 3000)
    for name, values in (("main", main), ("delta", delta)):
        (tmp_path / name).write_text("".join(f"{value}\n" for value in values), encoding="utf-8")
    assert "30000 + 3000 rows" in breakeven.ok("recode", "main", "delta", "--out", "a/b", *engine).stdout
    assert_merged(tmp_path / "a/b", main + delta)


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")])
@pytest.mark.parametrize("column", ["city", "2"])
def test_a_merge_of_tables(breakeven, tmp_path, separator, encoding, column):
    main, delta = random_values(3, 500), random_values(4, 50)
    for name, values in (("main", main), ("delta", delta)):
        with (tmp_path / name).open("w", newline="", encoding=encoding) as file:
            header = [["id", "city", "remark"]] if column == "city" else []
            csv.writer(file, delimiter=separator).writerows(header + [[i, v, "a\nb"] for i, v in enumerate(values)])
    breakeven.ok("recode", "main", "delta", "--column", column, "--out", "out")
    assert_merged(tmp_path / "out", main + delta)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compressed_and_empty_input(breakeven, tmp_path, compress):
    (tmp_path / "main").write_bytes(compress(b"b\na\n"))
    (tmp_path / "delta").touch()
    breakeven.ok("recode", "main", "delta", "--out", "out")
    assert_merged(tmp_path / "out", ["b", "a"])
    breakeven.ok("recode", "delta", "main", "--out", "out", "--column", 1)
    assert_merged(tmp_path / "out", ["b", "a"])
    (tmp_path / "main").write_bytes(compress("".join(random_values(5, 9000)).encode())[:-40])
    assert "main: cannot unpack" in breakeven.refusal("recode", "main", "delta", "--out", "out")


def test_odd_values_are_kept_with_a_note_and_a_line_break_is_refused(breakeven, tmp_path):
    (tmp_path / "main").write_text("a\n\n b\nc \n")
    notes = breakeven.ok("recode", "main", "main", "--out", "out").stderr
    assert "main: kept empty values: 1" in notes
    assert "main: kept values that start or end with a space: 2" in notes
    (tmp_path / "main").write_text('a,b\n"1\n",2\n')
    merge = ("recode", "main", "main", "--column", "a", "--out", "out")
    assert "main:2: the value holds a line break" in breakeven.refusal(*merge)


def test_a_failed_merge_leaves_earlier_output_alone(breakeven, tmp_path):
    (tmp_path / "good.csv").write_text("a,b\n1,x\n")
    (tmp_path / "short.csv").write_text("a,b\n1,y\n2\n")
    (tmp_path / "long.csv").write_text("a,b\n" + "1,y\n" * 1000)
    merge = ["--column", "b", "--out", "out"]
    breakeven.ok("recode", "good.csv", "good.csv", *merge)
    assert "short.csv:3: short row" in breakeven.refusal("recode", "good.csv", "short.csv", *merge)
    assert "would overwrite" in breakeven.refusal("recode", "out/dictionary.txt", "good.csv", "--out", "out")
    assert "references.txt: cannot write" in breakeven.refusal(
        "recode", "good.csv", "long.csv", *merge, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))
    )
    assert_merged(tmp_path / "out", ["x", "x"])
    assert len(list((tmp_path / "out").iterdir())) == 4


@pytest.mark.parametrize("engine", ENGINES)
def test_a_raw_column_of_several_chunks(breakeven, tmp_path, engine):
    chance = numpy.random.default_rng(1)
    entries = chance.integers(2**32, size=300_000, dtype="u4")
    column = chance.integers(entries.size, size=2**24 + 1001, dtype="u4")
    write_raw(tmp_path, entries, column)
    breakeven.ok(*RAW, *engine)
    assert numpy.array_equal(numpy.fromfile(tmp_path / "out.u32", "<u4"), entries[column])

    (tmp_path / "out.u32").unlink()
    column[2**24 + 5] = entries.size
    write_raw(tmp_path, entries, column)
    assert "column.u32: offset 67108884: the reference at position 16777221 is" in breakeven.refusal(*RAW, *engine)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["column.u32", "map.u32"]


def test_a_raw_column_that_is_cut_while_it_is_read_is_refused(breakeven, tmp_path):
    write_raw(tmp_path, [7], [])
    os.truncate(tmp_path / "column.u32", 2**27)
    with breakeven.start(*RAW[:-1], "/dev/stdout", encoding=None) as process:
        process.stdout.read(1)
        os.truncate(tmp_path / "column.u32", 2**20)
        assert b"column.u32: it became shorter" in process.communicate()[1]
    assert process.returncode == 2


@pytest.mark.parametrize(("bits", "out_bits"), [(1, 32), (5, 3), (13, 17), (22, 22)])
@pytest.mark.parametrize("engine", [engine for engine in ENGINES if engine.id != "cuda-paper"])
def test_packed_columns(breakeven, tmp_path, engine, bits, out_bits):
    chance = numpy.random.default_rng(bits)
    entries = chance.integers(2**out_bits, size=2**bits, dtype="u4")
    column = chance.integers(2**bits, size=50_003, dtype="u4")
    write_raw(tmp_path, entries, numpy.frombuffer(packed(column, bits), "<u4"))
    breakeven.ok(*RAW, *engine, "--bits", bits, "--out-bits", out_bits, "--count", column.size)
    assert (tmp_path / "out.u32").read_bytes() == packed(entries[column], out_bits)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*RAW, "--bits", 8], "--bits needs --count"),
        ([*RAW, "--bits", 8, "--count", 99], "take 100 bytes, and it has 8"),
        ([*RAW, "--out-bits", 2], "position 1 maps to a value too large"),
        ([*RAW, "--backend", "cuda"], "--backend cuda: "),
        ([*RAW, "--backend", "opm"], "did you mean 'omp'?"),
        ([*RAW, "--column", "a"], "--column is for text"),
        ([*RAW[:-1], "column.u32"], "would overwrite"),
        (["recode", "--map", "odd", "column.u32", "--out", "x"], "odd: its 5 bytes"),
        (["recode", "--map", ".", "column.u32", "--out", "x"], "Is a directory"),
        (["recode", "odd", "nothing", "--out", "x"], "nothing: cannot open"),
        (["recode", "odd", ".", "--out", "../x"], "it holds several files"),
        (["recode", "odd", "odd", "--out", "map.u32"], "it is no folder"),
    ],
)
def test_bad_usage(breakeven, tmp_path, arguments, message):
    write_raw(tmp_path, [3, 4], [0, 1])
    (tmp_path / "odd").write_text("12345")
    assert message in breakeven.refusal(*arguments, env=NO_GPU)


@pytest.mark.real_data("wikispeedia")
def test_wikispeedias_link_targets(breakeven, tmp_path):
    archive = Path(os.environ["BREAKEVEN_DATA"]) / "wikispeedia.tar.xz"
    if archive.exists():
        with tarfile.open(archive) as files:
            text = files.extractfile("wikispeedia/links.tsv").read().decode()
    else:
        text = (archive.parent / "wikispeedia/links.tsv").read_text()
    lines = text.splitlines(keepends=True)
    (tmp_path / "main.tsv").write_text("".join(lines[:100_000]))
    (tmp_path / "delta.tsv").write_text("".join(lines[100_000:]))
    breakeven.ok("recode", "main.tsv", "delta.tsv", "--column", 2, "--out", "out")
    targets = [line.split()[1] for line in lines if line.strip() and not line.startswith("#")]
    assert len(targets) == 119_882
    assert_merged(tmp_path / "out", targets)
