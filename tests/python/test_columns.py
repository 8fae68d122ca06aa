"""recode, against NumPy's indexing, and merge, against Python's lists."""

import datetime
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from breakeven import merge, recode


@pytest.mark.parametrize("values", [np.int32, np.uint32, np.float32, np.int64, np.int8, ">i4"])
@pytest.mark.parametrize("references", [np.int32, np.uint32, np.int64, np.uint8, ">u4"])
def test_recode_is_indexing(references, values, device):
    chance = np.random.default_rng(1)
    mapping = chance.integers(-100, 100, 200).astype(values)
    column = chance.integers(0, 200, 300_003).astype(references)
    for part in (column, column[1:], column[::2], column.reshape(3, -1).T, column[:0]):
        result = recode(part, mapping, device=device)
        assert result.dtype == mapping.dtype.newbyteorder("=")
        np.testing.assert_array_equal(result, mapping[part])


def test_recode_in_place_and_from_other_containers(device):
    column = np.array([2, 0, 1], np.int32)
    assert recode(column, np.array([5, 6, 7], np.int32), out=column, device=device) is column
    assert column.tolist() == [7, 5, 6]
    for container in (list, pa.array, pd.Series, pl.Series):
        assert recode(container([1, 0]), container([4, 9]), device=device).tolist() == [9, 4]


FOUR = np.arange(4, dtype=np.int32)


@pytest.mark.parametrize(
    ("column", "mapping", "out", "error", "cause"),
    [
        ([0, 1, 4], FOUR, None, IndexError, "position 2"),
        ([0, -1], FOUR, None, IndexError, "position 1"),
        ([2**32], FOUR, None, IndexError, "out of range"),
        ([0], FOUR[:0], None, IndexError, "out of range"),
        ([0.0], FOUR, None, TypeError, "integers"),
        ([True], FOUR, None, TypeError, "integers"),
        (pa.array([0, None]), FOUR, None, TypeError, "nulls"),
        (np.ma.array([0, 1], mask=[0, 1]), FOUR, None, ValueError, "masked"),
        ([0], [2**40], None, TypeError, "fit int32"),
        ([0], [0.5], None, TypeError, "four bytes"),
        ([0], [[1]], None, ValueError, "one dimension"),
        ([0], FOUR, np.zeros(2, np.int32), ValueError, "out must be"),
        ([0], FOUR, np.frombuffer(bytes(4), np.int32), ValueError, "out must be"),
        (FOUR[1:], FOUR.copy(), FOUR[:-1], ValueError, "overlap"),
        (FOUR, FOUR, FOUR, ValueError, "overlap the mapping"),
    ],
)
def test_recode_refuses(column, mapping, out, error, cause, device):
    with pytest.raises(error, match=cause):
        recode(column, mapping, out=out, device=device)


def encoded(values):
    return pa.array(values, pa.string()).dictionary_encode()


FORMS = [
    list,
    encoded,
    lambda values: pa.array(values, pa.string_view()),
    lambda values: pa.array(values, pa.large_string()).dictionary_encode(null_encoding="encode"),
    lambda values: pa.chunked_array([encoded(values[:7]), encoded([]), encoded(values[7:])]),
    lambda values: encoded([*values[:1], *values])[len(values[:1]) :],
    lambda values: pd.Series(values, dtype="str").astype("category"),
    lambda values: pd.Series(values, dtype=object),
    lambda values: pl.Series(values, dtype=pl.String),
    lambda values: pl.Series(values, dtype=pl.Categorical),
]


@pytest.mark.parametrize("seed", range(len(FORMS) ** 2))
def test_merge_keeps_every_row(seed, device):
    chance = random.Random(seed)
    pool = [None, "", "é", "Z", "a value that is longer than a view", *map(str, range(chance.choice([0, 5, 5000])))]
    main, delta = (
        chance.choices(pool[: chance.choice([1, 9999, 9999, 9999])], k=chance.choice([0, 3, 9000])) for _ in "12"
    )
    merged = merge(FORMS[seed % len(FORMS)](main), FORMS[seed // len(FORMS)](delta), device=device)
    merged.validate(full=True)
    assert merged.to_pylist() == main + delta
    assert merged.dictionary.to_pylist() == sorted({*main, *delta} - {None})


def test_merge_of_parquet(tmp_path):
    cities = ["Oslo", None, "Bern", "Oslo", "Lima"]
    pq.write_table(pa.table({"city": cities}), tmp_path / "main.parquet", row_group_size=2)
    merged = merge(pq.read_table(tmp_path / "main.parquet", read_dictionary=["city"])["city"], ["Doha", None])
    pq.write_table(pa.table({"city": merged}), tmp_path / "merged.parquet")
    assert pq.read_table(tmp_path / "merged.parquet")["city"].to_pylist() == [*cities, "Doha", None]


@pytest.mark.parametrize(
    "values",
    [
        [10, None, 9, -1],
        [2.5, None, 0.5, 1.0],
        [b"\xff", None, b"", b"a"],
        [datetime.date(2000 - n, 1, 1) for n in range(4)],
    ],
)
def test_merge_of_other_types(values):
    merged = merge(pa.array(values[:2]).dictionary_encode(), values[2:])
    assert (merged.to_pylist(), merged.dictionary.to_pylist()) == (values, sorted(set(values) - {None}))


def test_merge_takes_pandas_marks_of_missing_values():
    assert merge(["a"], pd.Series([np.nan])).to_pylist() == ["a", None]
    assert merge(["a"], ["b", np.nan]).to_pylist() == ["a", "b", None]


def test_merge_sorts_numbers_on_request():
    assert merge(["10", "9"], ["-1e1"], order="numbers").dictionary.to_pylist() == ["-1e1", "9", "10"]
    with pytest.raises(ValueError, match="nine"):
        merge(["10"], ["nine"], order="numbers")


def test_merge_changes_no_value_and_no_order():
    with pytest.raises(TypeError, match="delta of int64"):
        merge(["1"], [1])
    with pytest.raises(ValueError, match=r"1\.5"):
        merge([1], [1.5])
    for value in (2.0**24 + 1, 1e300):
        with pytest.raises(ValueError, match="cannot hold exactly"):
            merge(pa.array([1.5], pa.float32()), [value])
    with pytest.raises(TypeError, match="Tokyo"):
        merge([pd.Timestamp("2020-01-01", tz="Asia/Tokyo")], [pd.Timestamp("2020-01-01")])
    assert merge(pa.array([1.5], pa.float32()), [0.25]).to_pylist() == [1.5, 0.25]
    with pytest.raises(ValueError, match="ordered"):
        merge(pd.Series(pd.Categorical(["low"], ["low", "high"], ordered=True)), ["high"])
    with pytest.raises(TypeError, match="not a single str"):
        merge(["a"], "bc")
    with pytest.raises(IndexError, match="out of range"):
        merge(pa.DictionaryArray.from_arrays([3], ["a"], safe=False), [])


def test_nulls_and_lists_are_refused_by_name():
    with pytest.raises(TypeError, match="without nulls"):
        recode([0, 1], pa.array([1.5, None], pa.float32()))
    with pytest.raises(TypeError, match="list<item: int64> cannot be sorted"):
        merge([[1]], [[2]])
