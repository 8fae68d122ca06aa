"""Segmenter, against a plain search for the longest word, and against the tool."""

import pickle
import random
from collections import Counter

import polars as pl
import pyarrow as pa
import pytest

from breakeven import Segmenter

WORDS = ["研究", "研究生", "生命", "起源", "命起源", "天气", "𠀀𠀁"]
PIECES = [*WORDS, "的", "研", "，", " ", "\n", "\u3000", "GPU", "é", "😀"]


def longest_match(text):
    words, at = [], 0
    while at < len(text):
        word = max((word for word in WORDS if text.startswith(word, at)), key=len, default=text[at])
        words += [] if word.isspace() else [word]
        at += len(word)
    return words


def texts(seed, count, longest=30):
    chance = random.Random(seed)
    return ["".join(chance.choices(PIECES, k=chance.randrange(longest))) for _ in range(count)]


@pytest.mark.parametrize("seed", range(4))
def test_a_batch_is_cut_text_by_text(seed, device):
    batch = [*texts(seed, 3000), "", "", *texts(seed, 2, 50_000), " ", ""]
    expected = list(map(longest_match, batch))
    segmenter = Segmenter(WORDS, dictionary_only=True, device=device)
    assert segmenter.cut(batch) == segmenter.cut(iter(batch)) == expected
    assert [segmenter.cut(text) for text in batch[:50]] == expected[:50]
    for column in (pa.array(batch), pl.Series(batch), pa.array([text and text + "\n" for text in batch])):
        words = segmenter.cut(column)
        words.validate(full=True)
        assert words.to_pylist() == expected
        assert segmenter.count(column) == Counter(word for row in expected for word in row)


def test_many_batches(device):
    some = texts(5, 1000)
    segmenter = Segmenter(WORDS, dictionary_only=True, device=device)
    words = segmenter.cut(pa.array(some * 150))
    assert words.equals(pa.chunked_array([pa.array(map(longest_match, some), words.type)] * 150))
    assert segmenter.count(some * 150) == {word: 150 * count for word, count in segmenter.count(some).items()}


@pytest.mark.parametrize("match", ["longest", "shortest", "full"])
def test_it_cuts_as_the_tool_does(breakeven, tmp_path, match, device):
    lines = [text.replace("\n", "") for text in texts(6, 300)]
    (tmp_path / "text.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    (tmp_path / "words.txt").write_text("".join(f"{word} 3 n\r\n" for word in WORDS), encoding="gb18030")
    printed = breakeven.ok("segment", "text.txt", "--dict", "words.txt", "--dict-encoding", "gb18030", "--match", match)
    segmenter = Segmenter(tmp_path / "words.txt", encoding="gb18030", match=match, device=device)
    for each in (segmenter, pickle.loads(pickle.dumps(segmenter))):
        assert each.cut(lines) == [line.split() for line in printed.stdout.split("\n")[:-1]]
    with pytest.raises(ValueError, match="name it with encoding="):
        Segmenter(str(tmp_path / "words.txt"))


def test_nothing_gives_nothing(device):
    segmenter = Segmenter(WORDS, device=device)
    assert (segmenter.cut(""), segmenter.cut([]), segmenter.count([])) == ([], [], {})
    assert segmenter.cut(pa.array(["", ""])).to_pylist() == [[], []]


def test_a_word_with_white_space_inside_is_skipped_with_a_warning():
    with pytest.warns(UserWarning, match="white space"):
        assert Segmenter(["研究\n生命", " 起源\n"]).cut("研究起源") == ["研", "究", "起源"]


def test_a_failed_count_leaves_nothing_behind(device):
    segmenter = Segmenter(WORDS, device=device)
    with pytest.raises(TypeError, match="not NoneType"):
        segmenter.count(["研究"] * (2**20 + 2**19) + [None])
    assert segmenter.count(["天气"] * 2**21) == {"天气": 2**21}


@pytest.mark.parametrize(
    ("dictionary", "error"),
    [
        ("absent.txt", FileNotFoundError),
        ([], ValueError),
        ([1], TypeError),
        ([__file__], TypeError),
        (None, TypeError),
        (["中" * 256], ValueError),
    ],
)
def test_bad_dictionaries(dictionary, error):
    with pytest.raises(error):
        Segmenter(dictionary)
