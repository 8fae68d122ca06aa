"""`breakeven segment`, as a user runs it."""

import collections
import gzip
import os
import random
import select
import subprocess
import tarfile
from pathlib import Path

import pytest

from support import NO_GPU

WORDS = ["研究", "研究生", "生命", "起源", "上海"]
TEXT = "研究生命起源，在上海。\n\n  GPU２０１２年 €5\n"
CUT = "研究生 命 起源 ， 在 上海 。\n\nGPU２０１２ 年 € 5\n"


@pytest.fixture
def segment(breakeven, tmp_path):
    """Runs the tool on a text, with WORDS unless the arguments name a dictionary."""
    (tmp_path / "words.txt").write_text("\n".join(WORDS), encoding="utf-8")

    def run(text, *arguments, code=0):
        (tmp_path / "text.txt").write_bytes(text.encode() if isinstance(text, str) else text)
        dictionary = [] if "--dict" in arguments else ["--dict", "words.txt"]
        result = breakeven.exits(code, "segment", *dictionary, *arguments, "text.txt")
        return result.stdout if code == 0 else result.stderr

    return run


def test_the_three_algorithms(segment):
    assert segment(TEXT) == CUT
    assert segment("研究生命起源", "--match", "shortest") == "研究 生命 起源\n"
    assert segment("研究生命起源了", "--match", "full") == "研究 研究生 生命 起源 了\n"
    assert segment("a1 研究", "--dictionary-only") == "a 1 研究\n"
    assert segment("") == ""


@pytest.mark.parametrize("backend", ["seq", "omp", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("variant", ["tuned", "paper"])
def test_counts_fall_and_then_follow_the_bytes(segment, backend, variant):
    arguments = ["--backend", backend, "--variant", variant]
    assert segment("上海 b 研究a上海😀研究 b上海", "--count", *arguments) == "上海\t3\nb\t2\n研究\t2\na\t1\n😀\t1\n"
    assert segment(TEXT, *arguments) == CUT


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16", "utf-16le", "utf-16be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_give_the_same_words(segment, tmp_path, encoding, line_end):
    (tmp_path / "other.txt").write_bytes(line_end.join(WORDS).encode(encoding))
    text = (TEXT + "𠀀😀\n").replace("\n", line_end)
    flags = ("--dict", "other.txt", "--dict-encoding", encoding, "--encoding", encoding)
    assert segment(text.encode(encoding), *flags) == CUT + "𠀀 😀\n"


def test_several_word_lists_add_up(segment, tmp_path):
    (tmp_path / "a.txt").write_text("起源/null\n", encoding="utf-8")
    (tmp_path / "b.txt").write_text("上海 3 ns\n", encoding="utf-8")
    assert segment("起源上海", "--dict", "a.txt", "--dict", "b.txt") == "起源 上海\n"


def test_the_lines_before_a_fault_are_printed(breakeven, segment):
    assert "text.txt:28: this is not UTF-8" in segment(TEXT.encode() * 9 + "研究生命\n".encode("gbk"), code=2)
    assert breakeven.exits(2, "segment", "--dict", "words.txt", "text.txt").stdout == CUT * 9


def test_folders_archives_and_standard_input(breakeven, segment, tmp_path):
    (tmp_path / "texts/sub").mkdir(parents=True)
    (tmp_path / "texts/a.txt").write_text("研究", encoding="utf-16")
    (tmp_path / "texts/sub/b.gz").write_bytes(gzip.compress("生命\n".encode()))
    (tmp_path / "texts/.hidden").write_bytes(b"\0")
    with tarfile.open(tmp_path / "texts.tgz", "w:gz") as archive:
        archive.add(tmp_path / "texts", "texts")
    assert segment("起源", "texts", "texts.tgz") == "研究\n生命\n研究\n生命\n起源\n"

    # A line is answered before the input ends.
    with breakeven.start("segment", "--dict", "words.txt", stdin=subprocess.PIPE) as process:
        process.stdin.write("研究生命\n起")
        process.stdin.flush()
        assert select.select([process.stdout], [], [], 60)[0]
        assert process.stdout.readline() == "研究生 命\n"
        assert process.communicate("源", timeout=60) == ("起源\n", "")


@pytest.mark.parametrize("match", ["longest", "shortest"])
def test_every_character_but_white_space_is_in_a_word(segment, match):
    rng = random.Random(5)
    pieces = [*WORDS, *"生a７😀𠀀é\u200d，", " ", "\u3000", "\ufeff", "\u2028"]
    # The long line outgrows a chunk.
    lines = ["".join(rng.choices(pieces, k=k)) for k in [*rng.choices(range(40), k=300), 2_500_000, 5]]
    printed = segment("\n".join(lines) + "\n", "--match", match).split("\n")[:-1]
    assert [line.replace(" ", "") for line in printed] == [
        "".join(line.replace("\ufeff", "").split()) for line in lines
    ]
    assert all(line == " ".join(line.split()) for line in printed)
    counts = dict(line.split("\t") for line in segment("\n".join(lines), "--match", match, "--count").splitlines())
    assert counts == {word: str(n) for word, n in collections.Counter(" ".join(printed).split()).items()}


def test_scores(breakeven, segment, tmp_path):
    (tmp_path / "gold.txt").write_text("研究  生命  起源 \r\n在  上海\r\n", encoding="utf-8")
    expected = "words\t5\ngold words\t5\ncorrect\t3\nrecall\t0.600\nprecision\t0.600\nF\t0.600\n"
    assert segment("研究生命起源\n在上海", "--gold", "gold.txt") == expected
    assert (
        breakeven.ok("segment", "--dict", "words.txt", "--gold", "gold.txt", stdin=subprocess.DEVNULL).stdout
        == expected
    )
    assert "recall\t1.000\nprecision\t0.833\n" in segment("研究生命起源在上海", "--gold", "gold.txt", "--match", "full")
    assert "gold.txt:2: the text differs" in segment("研究生命起源\n到上海", "--gold", "gold.txt", code=2)
    assert "gold.txt:2: the text ends" in segment("研究生命起源", "--gold", "gold.txt", code=2)
    assert "the text goes on" in segment("研究生命起源在上海了", "--gold", "gold.txt", code=2)


def test_bad_input_is_refused_with_its_place(breakeven, segment, tmp_path):
    (tmp_path / "empty.txt").write_text("\ufeff\n \n", encoding="utf-8")
    (tmp_path / "long.txt").write_text("好\n" + "长" * 256, encoding="utf-8")
    assert "empty.txt: the dictionary is empty" in segment(TEXT, "--dict", "empty.txt", code=2)
    assert "long.txt:2: a word has 256 characters" in segment(TEXT, "--dict", "long.txt", code=2)
    assert "absent.txt" in segment(TEXT, "absent.txt", code=2)
    assert "text.txt:4: this is not UTF-8" in segment(TEXT.encode() + b"\xff" + TEXT.encode(), code=2)
    assert "text.txt:3: this is not UTF-8" in segment(TEXT.encode()[:-3], code=2)
    assert "text.txt:2: a zero byte" in segment(b"ab\n\0\0\0\0\x01\x02\xff\x00\x00", code=2)
    assert "text.txt:1: this is not" in segment("the café is open\n".encode("cp1252"), code=2)
    assert "unknown encoding" in segment(TEXT, "--encoding", "klingon", code=2)
    assert "longest" in segment(TEXT, "--match", "longst", code=2)
    assert "--backend cuda" in breakeven.refusal("segment", "--dict", "words.txt", "--backend", "cuda", env=NO_GPU)
    with Path("/dev/full").open("w") as full:
        assert "standard output" in breakeven.refusal("segment", "--dict", "words.txt", "words.txt", stdout=full)


def real_set(name, tmp_path):
    for folder in map(Path, os.environ["BREAKEVEN_DATA"].split(":")):
        if (folder / name).is_dir():
            return folder / name
        for archive in folder.glob(f"{name}.tar*"):
            subprocess.run(["tar", "-xf", archive, "-C", tmp_path], check=True)
            return tmp_path / name
    pytest.skip(f"{name} is no folder or tar archive in BREAKEVEN_DATA")


@pytest.mark.real_data("icwb2-pku")
@pytest.mark.parametrize("ending", ["utf8", "txt"])
def test_the_bakeoffs_published_baseline(breakeven, tmp_path, ending):
    pku = real_set("icwb2-pku", tmp_path)
    arguments = ["--dict", pku / f"gold/pku_training_words.{ending}", "--gold", pku / f"gold/pku_test_gold.{ending}"]
    arguments += ["--encoding", "gbk", "--dict-encoding", "gbk"] if ending == "txt" else []
    output = breakeven.ok("segment", *arguments, "--dictionary-only", pku / f"testing/pku_test.{ending}").stdout
    scores = dict(line.split("\t") for line in output.splitlines())
    del scores["correct"]
    assert scores == {"words": "112281", "gold words": "104372", "recall": "0.907", "precision": "0.843", "F": "0.874"}


@pytest.mark.real_data("chinese-wordlists")
def test_the_real_word_lists_load_as_they_are(segment, tmp_path):
    lists = real_set("chinese-wordlists", tmp_path)
    for name, distinct in [("friso/lex-main.lex", 169395), ("ik/main.dic", 275908), ("jieba/dict.txt.small", 109750)]:
        words = {line.split()[0].split("/")[0] for line in (lists / name).read_text(encoding="utf-8-sig").splitlines()}
        assert len(words) == distinct
        text = "".join(f"{word}\n" for word in words)
        assert segment(text, "--dict", lists / name) == text
    assert segment(text, "--dict", lists) == text
