"""Merge after merge, binary references and the order of numbers, against Python's own sorting."""

import json
import random
from decimal import Decimal

import numpy
import pytest


def write_values(path, values):
    path.write_bytes("".join(f"{value}\n" for value in ["id,v", *(f"1,{value}" for value in values)]).encode())


def words_of(folder, stem):
    if (folder / f"{stem}.u32").exists():
        assert not (folder / f"{stem}.txt").exists()
        return numpy.fromfile(folder / f"{stem}.u32", "<u4").tolist()
    return list(map(int, (folder / f"{stem}.txt").read_text().split()))


def dictionary_of(folder):
    return (folder / "dictionary.txt").read_bytes().decode().split("\n")[:-1]


def rows_in(folder):
    dictionary = dictionary_of(folder)
    return [dictionary[reference] for reference in words_of(folder, "references")]


@pytest.mark.parametrize("backend", ["omp", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("references", ["text", "binary"])
def test_each_merge_takes_the_one_before_as_main(breakeven, tmp_path, references, backend):
    chance = random.Random(1)
    days = [["".join(chance.choices("aZé中 ", k=chance.randrange(day + 3))) for _ in range(60_000)] for day in range(5)]
    for day, values in enumerate(days):
        write_values(tmp_path / f"{day}.csv", values)
    flags = ["--column", "v", "--backend", backend]
    breakeven.ok("recode", "0.csv", "--out", "first", "--references", references, *flags)
    breakeven.ok("recode", "first", "1.csv", "2.csv", "3.csv", "--out", "out", *flags)
    out = tmp_path / "out"
    assert (out / "references.u32").exists() == (references == "binary")
    old_dictionary, old_references = dictionary_of(out), words_of(out, "references")

    breakeven.ok("recode", "out", "4.csv", "--out", "out", *flags)
    rows = [value for values in days for value in values]
    assert rows_in(out) == rows
    dictionary, used_map = dictionary_of(out), words_of(out, "main-map")
    assert dictionary == sorted(set(rows), key=str.encode)
    assert [dictionary[place] for place in used_map] == old_dictionary
    assert [used_map[reference] for reference in old_references] == words_of(out, "references")[: len(old_references)]
    assert json.loads((out / "merge.json").read_text())["rows"] == len(rows)


def test_the_two_files_of_the_first_release_are_a_main(breakeven, tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/dictionary.txt").write_text("b\nd\n")
    (tmp_path / "old/references.txt").write_text("1\n0\n1\n")
    (tmp_path / "delta.txt").write_text("c\na\n")
    breakeven.ok("recode", "old", "delta.txt", "--out", "old", "--references", "binary")
    assert rows_in(tmp_path / "old") == ["d", "b", "d", "c", "a"]
    assert words_of(tmp_path / "old", "main-map") == [1, 3]


def test_numbers_sort_as_numbers_and_later_merges_keep_that(breakeven, tmp_path):
    chance = random.Random(2)
    forms = ["{}", "-{}", "{}.{}", "-0.{}", "{}e{}", "{}.5E-{}", "+{}", "00{}", "12345678901234567890{}"]
    days = [[chance.choice(forms).format(*chance.sample(range(120), 2)) for _ in range(2000)] for _ in range(2)]
    for day, values in enumerate(days):
        write_values(tmp_path / f"{day}.csv", values)
    breakeven.ok("recode", "0.csv", "--column", "v", "--out", "out")
    breakeven.ok("recode", "out", "--numeric", "--out", "out")
    breakeven.ok("recode", "out", "1.csv", "--column", "v", "--out", "out")
    assert rows_in(tmp_path / "out") == days[0] + days[1]
    assert dictionary_of(tmp_path / "out") == sorted({*days[0], *days[1]}, key=lambda value: (Decimal(value), value))

    write_values(tmp_path / "bad.csv", ["1", "n/a"])
    assert "bad.csv:3: the column is sorted as numbers" in breakeven.refusal(
        "recode", "out", "bad.csv", "--column", "v", "--out", "out"
    )
    assert rows_in(tmp_path / "out") == days[0] + days[1]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("references.txt", "0\n", "it is damaged: it has 1 rows"),
        ("references.txt", "0\n2\n", "row 2 refers to no value"),
        ("references.txt", "0\n-1\n", "references.txt:2: this is no reference"),
        ("dictionary.txt", "a\n", "it is damaged"),
        ("dictionary.txt", "a\r\nb\r\n", "other line ends"),
        ("merge.json", '{"format": "breakeven-recode", "version": 2}', "version 2"),
        ("merge.json", '{"format": "breakeven-recode", ', "it is damaged"),
    ],
)
def test_a_damaged_main_is_refused(breakeven, tmp_path, name, text, cause):
    (tmp_path / "values.txt").write_text("a\nb\n")
    breakeven.ok("recode", "values.txt", "--out", "main")
    (tmp_path / "main" / name).write_text(text)
    assert cause in breakeven.refusal("recode", "main", "values.txt", "--out", "out")


def test_a_slip_of_the_command_line_spoils_no_merged_rows(breakeven, tmp_path):
    write_values(tmp_path / "day.csv", ["x"])
    breakeven.ok("recode", "day.csv", "--column", "v", "--out", "out")
    breakeven.ok("recode", "out", "day.csv", "--out", "out")
    assert "holds the column 'v'" in breakeven.refusal("recode", "out", "day.csv", "--column", "id", "--out", "out")
    assert "2 merges would be lost" in breakeven.refusal("recode", "day.csv", "--column", "v", "--out", "out")
    assert "it is text" in breakeven.refusal(
        "recode", "--map", "out/main-map.txt", "out/references.txt", "--out", "raw"
    )
    assert rows_in(tmp_path / "out") == ["x", "x"]


def test_rows_of_separators_alone_can_be_kept(breakeven, tmp_path):
    (tmp_path / "t.csv").write_text("a,b\nx,1\n,\ny,2\n")
    for flags, rows in (([], ["x", "y"]), (["--blank-lines", "keep"], ["x", "", "y"])):
        breakeven.ok("recode", "t.csv", "--column", "a", "--out", "out", *flags)
        assert rows_in(tmp_path / "out") == rows


def test_an_earlier_output_is_no_delta(breakeven, tmp_path):
    (tmp_path / "values.txt").write_text("a\nb\n")
    breakeven.ok("recode", "values.txt", "--out", "main")
    assert "can only be MAIN" in breakeven.refusal("recode", "values.txt", "main", "--out", "out")
