"""From Chinese text to words in files, and to vectors."""

import json
import random

import pytest

WORDS = ["研究", "研究生", "生命", "起源", "上海", "北京", "天气"]
BACKENDS = ["seq", "omp", pytest.param("cuda", marks=pytest.mark.gpu)]


@pytest.fixture(autouse=True)
def words(tmp_path):
    (tmp_path / "words.txt").write_text("\n".join(WORDS), encoding="utf-8")


def write_files(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def files_in(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and not path.name.startswith(".")]
    # The saved vocabulary holds the dictionary, if there is one.
    texts = (path for path in files if path.name != "vocabulary.safetensors")
    return {str(path.relative_to(folder)): path.read_text(encoding="utf-8") for path in texts}


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_dictionary_gives_the_vectors_of_text_that_was_cut_first(breakeven, tmp_path, backend):
    chance = random.Random(1)
    pieces = [*WORDS, "的", "，", " ", "GPUs", "2012", "\u3000"]
    lines = ["".join(chance.choices(pieces, k=chance.randrange(200))) for _ in range(3000)]
    write_files(tmp_path, {"raw.txt": "\n".join(lines) + "\n"})
    write_files(tmp_path, {"cut.txt": breakeven.ok("segment", "--dict", "words.txt", "raw.txt").stdout})
    breakeven.ok("tfidf", "cut.txt", "--lines", "--backend", backend, "--out", "two-steps")
    breakeven.ok("tfidf", "raw.txt", "--lines", "--backend", backend, "--out", "one-step", "--dict", "words.txt")
    assert files_in(tmp_path / "one-step") == files_in(tmp_path / "two-steps")
    assert "研究生\n" in files_in(tmp_path / "one-step")["terms.txt"]


def test_a_model_cuts_queries_with_the_dictionary_that_it_keeps(breakeven, tmp_path):
    texts = {f"{number}.txt": "研究生命起源" if number else "上海的天气" for number in range(40)}
    write_files(tmp_path / "corpus", texts)
    write_files(tmp_path, {"links.tsv": "".join(f"{a}.txt\t{b}.txt\n" for a in range(40) for b in range(0, a, 3))})
    breakeven.ok("ssi", "train", "corpus", "--links", "links.tsv", "--model", "m", "--dict", "words.txt", "--epochs", 1)
    (tmp_path / "words.txt").unlink()
    assert breakeven.ok("ssi", "search", "--model", "m", "北京天气").stdout.split("\t")[1] == "0.txt"


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_folders_files_stay_apart(breakeven, tmp_path, backend):
    write_files(tmp_path / "corpus", {"a.txt": "研究生命", "deep/b.txt": "上海天气\n\n起源\n", "empty.txt": ""})
    command = ["segment", "--dict", "words.txt", "corpus", "--backend", backend, "--out"]
    breakeven.ok(*command, "out")
    assert files_in(tmp_path / "out") == {"a.txt": "研究生 命\n", "deep/b.txt": "上海 天气\n\n起源\n", "empty.txt": ""}

    (tmp_path / "corpus/a.txt").unlink()
    breakeven.ok(*command, "out")
    assert set(files_in(tmp_path / "out")) == {"deep/b.txt", "empty.txt"}


def test_no_file_of_the_user_is_replaced(breakeven, tmp_path):
    write_files(tmp_path, {"corpus/a.txt": "研究生命", "mine/a.txt": "notes", "bad/a.txt": "天气"})
    (tmp_path / "bad/b.txt").write_bytes(b"\xff\xff")
    command = ["segment", "--dict", "words.txt"]
    for out in ("mine", "corpus"):
        breakeven.refusal(*command, "corpus", "--out", out)
    breakeven.ok(*command, "corpus", "--out", "out")
    assert "b.txt" in breakeven.refusal(*command, "bad", "--out", "out")
    kept = {name: files_in(tmp_path / name)["a.txt"] for name in ("corpus", "mine", "out")}
    assert kept == {"corpus": "研究生命", "mine": "notes", "out": "研究生 命\n"}


def test_a_column_gives_a_line_for_each_row(breakeven, tmp_path):
    rows = ["研究生命\n起源", "", "上海天气"]
    write_files(tmp_path, {"t.jsonl": "".join(json.dumps({"id": 1, "text": row}) + "\n" for row in rows)})
    write_files(tmp_path, {"t.csv": "id,text\n" + "".join(f'1,"{row}"\n' for row in rows)})
    for name in ("t.jsonl", "t.csv"):
        printed = breakeven.ok("segment", "--dict", "words.txt", name, "--column", "text").stdout
        assert printed == "研究生 命 起源\n\n上海 天气\n"


def test_a_compiled_dictionary_is_cached_and_never_stale(breakeven, tmp_path):
    filler = [chr(0x5000 + number % 300) + chr(0x5200 + number // 300) for number in range(30_000)]
    write_files(tmp_path, {"text.txt": "研究生命", "large.txt": "\n".join([*filler, "研究生"])})
    cache = tmp_path / "cache"

    def cut(*flags):
        return breakeven.ok("segment", "--dict", "large.txt", "text.txt", *flags, env={"BREAKEVEN_CACHE": str(cache)})

    assert cut().stdout == "研究生 命\n"
    [entry] = cache.rglob("*.entry")
    written = entry.stat().st_ino
    assert (cut().stdout, entry.stat().st_ino) == ("研究生 命\n", written)
    entry.write_bytes(entry.read_bytes()[:-1000])
    assert cut().stdout == "研究生 命\n"
    write_files(tmp_path, {"large.txt": "\n".join([*filler, "研究", "研究生", "生命"])})
    assert cut("--match", "shortest").stdout == "研究 生命\n"
    assert cut().stdout == "研究生 命\n"
    assert cut("--match", "full").stdout == "研究 研究生 生命\n"
