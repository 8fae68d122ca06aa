"""Past each limit of docs/limits.md, the refusal is clear, and comes under a cap on memory and time."""

import gzip
import json
import resource
import struct

import pytest

from support import BUILD, NO_GPU

DEEP = "[" * 1_000_000 + "]" * 1_000_000
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
EXPERIMENT = 'version = 1\nworkload = "recode"\n'
VALUES = list(range(1024, 2024))


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    if "sanitize" not in BUILD.name:  # the sanitizers reserve terabytes
        resource.setrlimit(resource.RLIMIT_DATA, (512 << 20, 512 << 20))


CAPPED = {"preexec_fn": cap, "env": {**NO_GPU, "OMP_NUM_THREADS": "2"}}
FILES = {
    "dotted key": ("e.toml", lambda: EXPERIMENT + "a." * 1_000_000 + "a = 1\n"),
    "brackets": ("e.toml", lambda: EXPERIMENT + f"title = {DEEP}\n"),
    "cases": ("e.toml", lambda: EXPERIMENT + f"[axes]\nmap = {VALUES}\ncolumn = {VALUES}\nprefix = {VALUES}\n"),
    "range": ("e.toml", lambda: EXPERIMENT + '[axes]\nmap = { from = "1KiB", to = "1GiB", factor = 1.0000001 }\n'),
    "record": ("r/run.json", lambda: f'{{"format_version": {DEEP}}}'),
    "history": ("h/m/x.run.json", lambda: f'{{"format_version": {DEEP}}}'),
    "entities": ("d.xml", lambda: f'<!DOCTYPE r [<!ENTITY e0 "ha">{LAUGHS}]><r>&e12;</r>'),
    "document": ("d.xml", lambda: "<r/>"),
    "word": ("w.txt", lambda: "中国\n" + "国" * 1_000_000 + "\n"),
}


@pytest.mark.parametrize(
    ("file", "command", "cause"),
    [
        ("dotted key", "run e.toml", "e.toml:3: it nests more than 100 levels"),
        ("brackets", "run e.toml", "e.toml:3: Error while parsing value: exceeded maximum nested"),
        ("cases", "run e.toml", "more than 100000 cases"),
        ("range", "run e.toml", "e.toml:4:"),
        ("record", "compare r r", "run.json:1: it nests more than 100 levels"),
        ("record", "report r", "run.json"),
        ("history", "history check --store h", "x.run.json:1: it nests more than 100 levels"),
        ("entities", "xml d.xml", "entities"),
        ("document", "xml d.xml --select " + "/r" * 64, "63"),
        ("word", "segment --dict w.txt w.txt", "255"),
    ],
)
def test_a_file_past_a_limit_is_refused(breakeven, tmp_path, file, command, cause):
    name, make_text = FILES[file]
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text(make_text(), encoding="utf-8")
    message = breakeven.refusal(*command.split(), **CAPPED)
    assert cause in message
    assert len(message) < 1000


def test_a_model_that_nests_too_deep_is_refused(breakeven, tmp_path):
    header = f'{{"__metadata__": {DEEP}}}'.encode()
    (tmp_path / "m").write_bytes(struct.pack("<Q", len(header)) + header)
    assert "nests more than 100 levels" in breakeven.refusal("ssi", "search", "--model", "m", "query", **CAPPED)


def test_brackets_in_strings_and_dots_in_comments_are_no_nesting(faulty, tmp_path):
    label = '\\"' + "[" * 150
    (tmp_path / "e.toml").write_text(f'# {"." * 150}\nworkload = "faulty"\ntitle = {json.dumps(label)}\n')
    faulty.ok("run", "e.toml", "--scale", "smoke", "--set", "variant=plain", "--out", "out")
    assert json.loads((tmp_path / "out/run.json").read_text())["experiments"][0]["title"] == label
    faulty.ok("run", "e.toml", "--scale", "smoke", "--set", "variant=plain", "--out", "out")  # reads it again


def test_a_documents_other_fields_may_nest_without_end(breakeven, tmp_path):
    (tmp_path / "d.jsonl").write_text(f'{{"other": {DEEP}, "text": "volcano"}}\n{{"text": "island"}}\n')
    breakeven.ok("tfidf", "d.jsonl", "--column", "text", "--out", "out", **CAPPED)
    assert (tmp_path / "out/terms.txt").read_text().split() == ["island", "volcano"]


@pytest.mark.skipif("sanitize" in BUILD.name, reason="the sanitizers cannot run under a cap on memory")
@pytest.mark.parametrize("command", ["tfidf big.gz --out out", "recode big.gz big.gz --out out"])
def test_input_beyond_memory_is_an_error_and_leaves_no_output(breakeven, tmp_path, command):
    (tmp_path / "big.gz").write_bytes(gzip.compress(b"word " * 2_000_000) * 200)
    assert "out of memory" in breakeven.exits(3, *command.split(), **CAPPED).stderr
    assert not list(tmp_path.glob("out/*"))
